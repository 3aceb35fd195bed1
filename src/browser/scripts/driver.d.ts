/** The driver's part of `globalThis.__retake`. */
interface Retake {
  // dom.js
  parentOf(node: Node): Element | null;
  closest(node: Node | null, test: string | ((element: Element) => boolean)): Element | null;
  holds(outer: Node, inner: Node | null): boolean;
  elementOf(node: Node): Element;
  boxesOf(node: Node): DOMRect[];
  elementAt(point: Point): Element | null;
  focused(): Element | null;
  need(id: number): Element | Text;
  controls: string;
  listen<K extends keyof WindowEventMap>(type: K, listener: (event: WindowEventMap[K]) => void): void;
  listen(type: string, listener: (event: Event) => void): void;
  onMutation(listener: (records: MutationRecord[]) => void): void;
  roots(): (Document | ShadowRoot)[];
  wake(): void;
  tell(message: object): void;
  callsBack(): boolean;
  nextTask(): Promise<void>;
  nextFrame(): Promise<void>;
  delay(milliseconds: number): Promise<void>;
  frames(count: number): Promise<void>;
  run(name: string, parameters: unknown[]): Promise<object>;
  // work.js
  settle(
    until: 'brief' | 'ready' | 'full' | 'hurried' | 'final',
    longest: number,
  ): Promise<{ waited: string[]; unfinished: boolean }>;
  /** Whether a request has been answered since the last input. */
  hasAnswer(): boolean;
  /** Whether the running code is handling an answer. */
  isAnswering(): boolean;
  // clock.js
  setClock(ahead: number): void;
  advance(ahead: number, span: number): Promise<void>;
  timerSet(id: number, timer: Timer): void;
  timerFired(id: number): void;
  timerCleared(id: number): void;
  fireTimer(id: unknown): void;
  fireLateTimers(): boolean;
  // clipboard.js
  loadClipboard(text: string): void;
  /** Whether the loaded text is what arrived. */
  pasted(): boolean;
  selectText(id: number): void;
  giveClipboard(text: string): void;
  // flashes.js
  noteFlashes(): void;
  observe(look: Look): string;
  // aim.js
  reach(id: number, purpose: Purpose): Promise<Spot>;
  through(id: number, point: Point, strict: boolean): Promise<Point>;
  outside(): Spot;
  // guard.js
  guard(accepts: ((event: Event) => boolean) | null): void;
  verdict(): 'landed' | 'missed' | 'unseen';
  aim(id: number, purpose: Purpose): Promise<Point>;
  aimOutside(): Point;
  shield(): void;
  dragging(): boolean;
  /** Whether an event may reach the page. */
  admits(event: Event): boolean;
  // standins.js
  insertText(text: string): void;
  carryDrags(on: boolean): void;
  dragTo(phase: 'Enter' | 'Over' | 'Drop' | 'Cancel', point: Point): void;
  // fields.js
  beginFill(
    id: number,
    text: string,
  ): Promise<'keys' | 'text' | 'paste' | 'value' | 'arrows' | 'boxes' | 'editor' | 'done'>;
  focusBox(id: number, at: number): Promise<void>;
  read(id: number): object | null;
  focus(id: number): Promise<void>;
  setValue(id: number, text: string): void;
  level(id: number): number;
  choose(id: number, options: number[]): void;
  scroll(id: number | null, way: string): Promise<void>;
  // files.js
  uploadRoute(id: number): 'input' | 'control' | 'zone';
  giveFiles(to: number | Element, files: Upload[]): void;
  dropFiles(id: number, files: Upload[]): boolean;
  // paint.js
  decorate(outlined: number[], secrets: string[]): void;
  undecorate(): void;
  keepMasked(secrets: string[]): void;
  veil(id: number | null): void;
  // gesture.js
  watchPerson(on: boolean): void;
  // storage.js
  storage(): [string, Record<string, string>] | null;
  /** Clears what is kept for the tab, and returns the document's origin. */
  leave(): string;
  restore(origin: string, items: Record<string, string>): void;
}

interface Timer {
  delay: number;
  repeats: boolean;
  byInput: boolean;
  fire(): void;
}

interface Point {
  x: number;
  y: number;
}

/** Where to send the pointer, and which elements may receive it there. */
interface Spot extends Point {
  accepts(hit: Element | null): boolean;
}

/** `hover` allows a disabled node, `field` a decorated one, and `place` any that can be scrolled to. */
type Purpose = 'click' | 'hover' | 'field' | 'place';

interface Upload {
  name: string;
  type: string;
  base64: string;
}

/** The binding that carries messages to the driver. */
// eslint-disable-next-line no-var
declare var __retakeTell: ((json: string) => void) | undefined;
