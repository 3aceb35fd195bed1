/** What the scripts in this folder share, as `globalThis.__retake`. Each declares its own part. */
interface Retake {
  roleOf(element: Element, style: CSSStyleDeclaration): string;
  listens(element: Element): boolean;
  shadowOf(element: Element): ShadowRoot | null;
  childrenOf(node: Node): ArrayLike<Node>;
  nameOf(element: Element, role: string): string;
  aliasesOf(element: Element): string[];
  marksOf(element: Element): string;
  describe(element: Element, entry: Entry): void;
  caption(entries: Entry[]): void;
  stateOf(element: Element, entry: Entry): void;
  flag: Record<FlagName, number>;
  pressable: Set<string>;
  /** Marks siblings that are built alike as items. */
  findItems(siblings: Entry[]): void;
  /** Puts each heading in a section, with the siblings that follow it. */
  findSections(siblings: Entry[]): Entry[];
  /** Tells the cells of look-alike rows which caption they stand under. */
  findColumns(siblings: Entry[]): void;
  /** Puts the cells of a CSS grid into rows, if its first row is captions. */
  findGridRows(grid: Element, style: CSSStyleDeclaration, cells: Entry[]): Entry[];
  /** Each code editor's frame, and the field that takes its keys. */
  codeEditors(): Map<Element, HTMLElement>;
  textOfEditor(element: Element): string;
  nameOfEditor(frame: Element, input: Element): string;
  classes: object;
  rectOf(node: Node): DOMRect;
  snapshot(look: Look): string;
  node(id: number): Element | Text | null;
  idOf(node: Node): number;
}

type FlagName =
  | 'hidden'
  | 'break'
  | 'checked'
  | 'disabled'
  | 'selected'
  | 'expanded'
  | 'collapsed'
  | 'required'
  | 'invalid'
  | 'focused'
  | 'readonly'
  | 'struck'
  | 'multiple'
  | 'modal'
  | 'draggable'
  | 'scrollable'
  | 'submit'
  | 'picked'
  | 'inert'
  | 'floating'
  | 'checkable'
  | 'busy'
  | 'captions'
  | 'footer';

/** `Look` in `page/driver.rs`. */
interface Look {
  hidden?: boolean;
  selector?: string | null;
  focus?: string[];
  rects?: boolean;
  attributes?: string[];
}

/** `Node` in `page/snapshot.rs`, while it is still part of a tree. */
interface Entry {
  source: Node;
  children: Entry[];
  role: string;
  flags: number;
  depth?: number;
  name?: string;
  named_by?: 'caption' | 'hint' | 'glyph';
  value?: string;
  kind?: string;
  aliases?: string[];
  marks?: string;
  href?: string;
  description?: string;
  span?: number[];
  column?: string;
  attributes?: Record<string, string>;
  options?: { label: string; value: string; selected: boolean; disabled: boolean }[];
  constraints?: Record<string, string>;
}

// eslint-disable-next-line no-var
declare var __retake: Retake;
