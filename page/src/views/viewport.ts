// A window on a figure, which pans by dragging and zooms by pinching, or by the wheel with Ctrl.

/** A pointer that moves further than this, in pixels, is dragging and not clicking. */
const CLICK = 5;
const MOST_ZOOM = 4;

export class Viewport {
  private svg?: SVGSVGElement;
  private scale = 1;
  private x = 0;
  private y = 0;
  /** Until the user pans or zooms, the figure follows the window's size. */
  private isFitted = true;
  private pointers = new Map<number, DOMPoint>();
  private travelled = 0;

  constructor(private frame: HTMLElement) {
    new ResizeObserver(() => this.isFitted && this.fit()).observe(frame);
    frame.onpointerdown = (event) => {
      this.pointers.set(event.pointerId, this.pointOf(event));
      this.travelled = 0;
    };
    frame.onpointermove = (event) => this.follow(event);
    frame.onpointerup =
      frame.onpointercancel =
      frame.onpointerleave =
        ({ pointerId }) => this.pointers.delete(pointerId);
    frame.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey && !document.fullscreenElement) return;
      event.preventDefault();
      this.zoom(Math.exp(-Math.max(-50, Math.min(50, event.deltaY)) / 200), this.pointOf(event));
    };
  }

  get hasDragged(): boolean {
    return this.travelled > CLICK;
  }

  show(svg: SVGSVGElement): void {
    this.svg = svg;
    this.frame.replaceChildren(svg);
    if (this.isFitted) this.fit();
    else this.pan(0, 0);
  }

  fit(): void {
    if (!this.svg || this.frame.clientWidth === 0) return;
    const { width, height } = this.svg.viewBox.baseVal;
    this.scale = this.fittingScale();
    this.x = (this.frame.clientWidth - width * this.scale) / 2;
    this.y = (this.frame.clientHeight - height * this.scale) / 2;
    this.pan(0, 0);
    this.setFitted(true);
  }

  pan(across: number, down: number): void {
    this.x += across;
    this.y += down;
    this.setFitted(false);
    if (this.svg) this.svg.style.transform = `translate(${this.x}px, ${this.y}px) scale(${this.scale})`;
  }

  zoom(factor: number, centre = new DOMPoint(this.frame.clientWidth / 2, this.frame.clientHeight / 2)): void {
    const scale = Math.max(this.fittingScale() / 2, Math.min(MOST_ZOOM, this.scale * factor));
    const growth = scale / this.scale - 1;
    this.scale = scale;
    this.pan((this.x - centre.x) * growth, (this.y - centre.y) * growth);
  }

  /** Pans so that a part of the figure lies where it once did, unless all is in view anyway. */
  keep(part: Element, before: DOMRect): void {
    const now = part.getBoundingClientRect();
    if (!this.isFitted) this.pan(before.x - now.x, before.y - now.y);
  }

  reveal(part: Element): void {
    const box = part.getBoundingClientRect();
    const { left, right, top, bottom } = this.frame.getBoundingClientRect();
    if (box.left < left || box.right > right || box.top < top || box.bottom > bottom) {
      this.pan((left + right - box.left - box.right) / 2, (top + bottom - box.top - box.bottom) / 2);
    }
  }

  private setFitted(isFitted: boolean): void {
    this.isFitted = isFitted;
    // A finger on a figure that is all in view scrolls the page.
    this.frame.style.touchAction = isFitted ? "pan-y" : "none";
  }

  private fittingScale(): number {
    const { width, height } = this.svg?.viewBox.baseVal ?? { width: 1, height: 1 };
    return Math.min(
      this.frame.clientWidth / width,
      this.frame.clientHeight / height,
      document.fullscreenElement ? 3 : 1,
    );
  }

  private pointOf({ clientX, clientY }: MouseEvent): DOMPoint {
    const { x, y } = this.frame.getBoundingClientRect();
    return new DOMPoint(clientX - x, clientY - y);
  }

  private follow(event: PointerEvent): void {
    const before = this.pointers.get(event.pointerId);
    if (!before) return;
    const now = this.pointOf(event);
    const other = Array.from(this.pointers.values()).find((point) => point !== before);
    const distance = (from: DOMPoint, to: DOMPoint): number => Math.hypot(from.x - to.x, from.y - to.y);
    this.pointers.set(event.pointerId, now);
    this.travelled += distance(before, now);
    if (other) this.zoom(distance(now, other) / Math.max(1, distance(before, other)), other);
    else if (this.hasDragged) this.pan(now.x - before.x, now.y - before.y);
  }
}
