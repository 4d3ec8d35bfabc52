// Controls that are tied to the tool's options.
import { type Editor, swatchSide } from "../../editor/editor";
import type { OptionName } from "../../editor/report";
import { element } from "../panel";
import { button, follow, followPart, icon } from "./widgets";

interface Scale {
  /** Between an option and its place on a slider. */
  to(value: number): number;
  from(place: number): number;
  show(value: number): string;
}

const twoDigits = (value: number) => Number(value.toPrecision(value < 100 ? 2 : 3));
const lengths = (show: Scale["show"]): Scale => ({ to: Math.log, from: Math.exp, show });
const plain = (show: Scale["show"]): Scale => ({ to: Number, from: Number, show });

export const scales = {
  length: lengths((metres) => `${twoDigits(metres)} m`),
  radius: lengths((metres) => `${twoDigits(2 * metres)} m`),
  angle: plain((degrees) => `${Math.round(degrees)}°`),
  factor: lengths((factor) => `${twoDigits(factor)}×`),
  share: plain((share) => `${Math.round(100 * share)}%`),
};

export function slider(editor: Editor, label: string, name: OptionName, scale: Scale): HTMLElement {
  const control = element("input", { type: "range", step: "any", name });
  const figure = element("output");
  control.oninput = () => editor.setOption(name, scale.from(Number(control.value)));
  control.onchange = () => editor.command("apply");
  follow(editor, ({ options: { [name]: option } }) => {
    if (!option) return;
    control.min = String(scale.to(option.least));
    control.max = String(scale.to(option.most));
    control.value = String(scale.to(option.value));
    figure.value = scale.show(option.value);
  });
  return element("label", { className: "slider" }, label, figure, control);
}

export function heightField(editor: Editor, label: string, onChange: () => void): HTMLElement {
  const field = element("input", { type: "number", step: "0.1", name: "height" });
  field.onchange = () => {
    editor.setOption("height", field.valueAsNumber);
    onChange();
  };
  followPart(
    editor,
    () => editor.option("height"),
    (metres) => {
      field.value = metres.toFixed(1);
    },
  );
  return element("label", { className: "field" }, label, field, "m");
}

/** A button that shows whether an option has this value, and gives it that. */
export function choice(
  editor: Editor,
  name: OptionName,
  value: number,
  title: string,
  ...face: (Node | string)[]
) {
  const choose = () => {
    editor.setOption(name, value);
    editor.command("apply");
  };
  const control = button(title, choose, ...face);
  follow(editor, () => {
    control.ariaPressed = String(editor.option(name) === value);
  });
  return control;
}

/** A small picture that fills in once `load` has it. */
function swatch(editor: Editor, load: () => Uint8Array | undefined): HTMLCanvasElement {
  const canvas = element("canvas", { width: swatchSide, height: swatchSide });
  const fill = () => {
    // Nothing is fetched for a tool that has not been opened.
    const texels = canvas.offsetParent ? load() : undefined;
    if (!texels) return;
    canvas.getContext("2d")?.putImageData(new ImageData(new Uint8ClampedArray(texels), swatchSide), 0, 0);
    editor.client.removeEventListener("frame", fill);
  };
  editor.client.addEventListener("frame", fill);
  return canvas;
}

const caption = (text: string) => element("span", {}, text);

export function layerSwatches(editor: Editor, name: OptionName, noLayer: string): HTMLElement {
  const grid = element("div", { className: "swatches" });
  const returning = "M5 12a7 7 0 1 0 3-5.7M8 2v4.5h4.5";
  followPart(
    editor,
    (report) => report.layers,
    (layers) =>
      grid.replaceChildren(
        ...layers.map((layer, index) => {
          const picture = swatch(editor, () => editor.layerSwatch(index));
          return choice(editor, name, index, layer, picture, caption(layer));
        }),
        choice(editor, name, -1, "Leave the layer to the rules", icon(returning), caption(noLayer)),
      ),
  );
  return grid;
}

export function modelSwatches(editor: Editor): HTMLElement {
  const grid = element("div", { className: "swatches" });
  const none = element("p", {}, "This world has no models. Bake it with plants to place them.");
  followPart(
    editor,
    ({ models, portraits }) => ({ models, portraits }),
    ({ models, portraits }) => {
      const choices = models.map((model, index) => {
        const picture = element("img", { src: `world/${portraits}`, alt: "", draggable: false });
        picture.style.objectPosition = `${(100 * index) / Math.max(models.length - 1, 1)}% 0`;
        const control = choice(editor, "model", index, model, picture, caption(model.replaceAll("_", " ")));
        control.onclick = () => {
          editor.command("finish");
          editor.setOption("model", index);
        };
        return control;
      });
      grid.replaceChildren(...choices);
      none.hidden = models.length > 0;
    },
  );
  return element("div", {}, none, grid);
}
