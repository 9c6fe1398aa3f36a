#[global_allocator]
static ALLOCATOR: hissho::CountingAllocator = hissho::CountingAllocator;

fn main() {
    hissho::main()
}
