// Links the modules that the compiler makes of a game's rules into the core that made them.

/**
 * The imports that `crates/compiler/src/ir/webassembly` asks for.
 * @param {() => WebAssembly.Exports} core
 */
export function linker(core) {
  /** @type {number[]} */
  const vacant = [];
  const table = () => /** @type {WebAssembly.Table} */ (core().__indirect_function_table);
  return {
    /** @type {(address: number, length: number) => number} */
    link_module(address, length) {
      const memory = /** @type {WebAssembly.Memory} */ (core().memory);
      try {
        const module = new WebAssembly.Module(new Uint8Array(memory.buffer, address >>> 0, length));
        const { run } = new WebAssembly.Instance(module, { core: core() }).exports;
        const place = vacant.pop() ?? table().grow(1);
        table().set(place, run);
        return place;
      } catch (refusal) {
        console.warn(refusal);
        return 0;
      }
    },
    /** @type {(place: number) => void} */
    unlink_module(place) {
      table().set(place, null);
      vacant.push(place);
    },
  };
}
