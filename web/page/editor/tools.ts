// How the tools are named, drawn and explained.
import type { ToolName } from "../../editor/report";

export interface ToolLook {
  label: string;
  /** A KeyboardEvent's code. */
  key: string;
  icon: string;
  help: string;
  startsGroup?: boolean;
}

export const tools: Record<ToolName, ToolLook> = {
  look: {
    label: "Look",
    key: "KeyV",
    icon: "M2 12Q12 0 22 12Q12 24 2 12ZM9 12a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
    help: "",
  },
  raise: {
    label: "Raise",
    key: "Digit1",
    icon: "M2 21C7 21 7 14 12 14S17 21 22 21M12 10V3M9 6l3-3 3 3",
    help: "Drag or hold to raise the ground. Steep ground turns to rock by itself.",
    startsGroup: true,
  },
  lower: {
    label: "Lower",
    key: "Digit2",
    icon: "M2 14C7 14 7 21 12 21S17 14 22 14M12 4v9M9 10l3 3 3-3",
    help: "Drag or hold to lower the ground. A channel gathers sediment in a moment.",
  },
  smooth: {
    label: "Smooth",
    key: "Digit3",
    icon: "M3 10l4-6 3 6 4-7 3 7 4-4M3 19C9 12 14 23 21 16",
    help: "Drag to soften bumps and edges. A larger brush removes larger ones.",
  },
  flatten: {
    label: "Flatten",
    key: "Digit4",
    icon: "M2 20l5-9h10l5 9M6 5h12",
    help: "Drag to level the ground.",
  },
  paint: {
    label: "Paint",
    key: "Digit5",
    icon: "M21 3l-11 9 3 3ZM10 13c-5 0-3 6-7 7c5 2 10 0 9-5",
    help: "Drag to paint. Automatic gives the ground back to the rules.",
    startsGroup: true,
  },
  plant: {
    label: "Plant",
    key: "Digit6",
    icon: "M10 4l6 13H4ZM10 17v4M19 3v6M16 6h6",
    help: "Drag to grow more of the plants that suit the ground.",
  },
  clear: {
    label: "Clear",
    key: "Digit7",
    icon: "M10 4l6 13H4ZM10 17v4M16 6h6",
    help: "Drag to clear the plants away.",
  },
  dig: {
    label: "Dig",
    key: "Digit8",
    icon: "M2 20L9 5l4 4 3-2 6 13ZM8 20v-2a4 4 0 0 1 8 0v2",
    help: "Hold to tunnel where you look, or drag to carve.",
    startsGroup: true,
  },
  fill: {
    label: "Add rock",
    key: "Digit9",
    icon: "M2 21h14l2-6-5-5-7 1ZM19 3v6M16 6h6",
    help: "Hold or drag to build overhangs and arches, or to fill a cave.",
  },
  road: {
    label: "Road",
    key: "Digit0",
    icon: "M3 21L9 3M21 21L15 3M12 21v-3M12 14v-3M12 7V5",
    help: "Click to lay points, and drag any to reshape the road. Right-click one to remove it.",
    startsGroup: true,
  },
  prop: {
    label: "Props",
    key: "KeyP",
    icon: "M12 3l8 4.5v9L12 21l-8-4.5v-9ZM4 7.5l8 4.5 8-4.5M12 12v9",
    help: "Click to place, drag to move, right-click to remove. R turns.",
  },
};

export const toolEntries = Object.entries(tools) as [ToolName, ToolLook][];

export const keyLabel = (tool: ToolLook) => tool.key.slice(-1);
