// Input as the client takes it: see src/client/part.h.

export enum InputKind {
  Press,
  Move,
  Release,
  Zoom,
  KeyDown,
  KeyUp,
}

export interface Input {
  kind: InputKind;
  /** A button, or hundredths of a notch of the wheel. */
  code?: number;
  key?: string;
  /** The pointer, from 0 to 1 over the picture. */
  across?: number;
  down?: number;
}
