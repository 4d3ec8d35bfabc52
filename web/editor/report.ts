// What src/editor/report.c prints.

export type ToolName =
  | "look"
  | "raise"
  | "lower"
  | "smooth"
  | "flatten"
  | "paint"
  | "plant"
  | "clear"
  | "dig"
  | "fill"
  | "road"
  | "prop";

export type OptionName =
  | "radius"
  | "strength"
  | "falloff"
  | "height"
  | "fixesHeight"
  | "isPicking"
  | "layer"
  | "roadLayer"
  | "roadWidth"
  | "roadShoulder"
  | "model"
  | "yaw"
  | "scale";

export type Command = "undo" | "redo" | "apply" | "finish" | "remove" | "lock" | "unlock";

export interface Option {
  value: number;
  least: number;
  most: number;
}

export interface Visitor {
  name: string;
  hue: number;
  tool: ToolName | "";
  camera: number[];
}

export interface News {
  /** All but a notice are parts of an answer. */
  kind: "notice" | "line" | "done" | "failed";
  text: string;
}

export interface Report {
  connection: "offline" | "joining" | "online" | "ended";
  /** Empty until the server has said. */
  role: "" | "view" | "edit" | "admin";
  trouble: string;
  unsaved: number;
  forgotten: number;
  undoable: number;
  redoable: number;
  /** Since the last report. */
  news: News[];
  tool: ToolName;
  /** Empty until the server has answered. */
  options: Partial<Record<OptionName, Option>>;
  /** Whether the tool has hold of a road or a prop. */
  hasChoice?: boolean;
  isLocked?: boolean;
  visitors: Visitor[];
  layers: string[];
  /** Listed only while the prop tool is in hand. */
  models: string[];
  /** In the world folder: a row of their pictures. */
  portraits: string;
}

/** Places and sizes are in this many parts of the picture; sizes, of its height. */
export const pictureParts = 10_000;

export interface Shape {
  style: string;
  /** Negative for our own. */
  hue: number;
  /** Null where one is behind the eye. */
  points: ([number, number] | null)[];
  size?: number;
  label?: string;
}
