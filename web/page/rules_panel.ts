// A slider for each number in the watched recipe's rules, and the banner that tells how its bake is going.
import type { Dial, News, Rules, Studio } from "../studio";
import { addPanel, element } from "./panel";

interface Scale {
  low: number;
  high: number;
  isLogarithmic?: boolean;
}

const scales = new Map<string, Scale>([
  ["slope_deg", { low: 0, high: 90 }],
  ["aspect_deg", { low: -180, high: 540 }],
  ["flow_m2", { low: 1, high: 1e9, isLogarithmic: true }],
  ["depth_m", { low: 0, high: 50 }],
  ["shore_m", { low: 0, high: 500 }],
  ["noise", { low: 0, high: 4 }],
  ["noise_size_m", { low: 1, high: 5000, isLogarithmic: true }],
]);

/** It always takes in the dial's own value. */
function scaleOf({ key, value }: Dial, { heights, dials }: Rules): Scale {
  let scale = scales.get(key) ?? { low: 0, high: 1 };
  if (key === "height_m") scale = { low: heights[0], high: heights[1] };
  if (key === "curvature") {
    const most = Math.max(...dials.map((dial) => (dial.key === key ? Math.abs(dial.value) : 0))) || 0.01;
    scale = { low: -2 * most, high: 2 * most };
  }
  return { ...scale, low: Math.min(scale.low, value), high: Math.max(scale.high, value) };
}

/** As short a number as the slider can tell from its neighbours. */
function valueAt(position: number, { low, high, isLogarithmic }: Scale): number {
  if (isLogarithmic) return Number(Math.exp(position).toPrecision(2));
  return Number(position.toFixed(Math.min(Math.max(Math.ceil(Math.log10(80 / (high - low))), 0), 12)));
}

function labelOf({ key, side, end }: Dial): string {
  return end === 1 ? "to" : `${key.replace(/_(m2?|deg)$/, "").replaceAll("_", " ")} ${side}`;
}

function dialRow(dial: Dial, scale: Scale, turn: (value: number) => void): HTMLElement {
  const position = (value: number) => `${scale.isLogarithmic ? Math.log(value) : value}`;
  const slider = element("input", {
    type: "range",
    min: position(scale.low),
    max: position(scale.high),
    step: "any",
    value: position(dial.value),
  });
  const title = `${dial.layer}: ${dial.key} ${dial.side}`;
  const number = element("input", { type: "number", step: "any", value: `${dial.value}`, title });
  slider.addEventListener("input", () => {
    number.value = `${valueAt(slider.valueAsNumber, scale)}`;
    turn(number.valueAsNumber);
  });
  number.addEventListener("change", () => {
    if (Number.isNaN(number.valueAsNumber)) return;
    slider.value = position(number.valueAsNumber);
    turn(number.valueAsNumber);
  });
  return element("label", { className: dial.end === 1 ? "dial far" : "dial" }, labelOf(dial), slider, number);
}

class RulesPanel {
  private readonly layers = element("div");
  private readonly message = element("p", { role: "status" });
  private readonly saveButton = element("button", { onclick: () => this.save() }, "Save to the recipe");
  private readonly revertButton = element("button", { onclick: () => this.revert() }, "Revert");
  private readonly footer = element("footer", {}, this.message, this.saveButton, " ", this.revertButton);
  private readonly panel = addPanel("Rules", false, this.layers, this.footer);
  private readonly turned = new Map<number, number>();
  private rules?: Rules;
  private isTrying = false;
  private isOutdated = false;

  constructor(private readonly studio: Studio) {
    Object.assign(this.panel, { id: "rules", hidden: true });
    studio.addEventListener("news", () => this.follow(studio.news?.rules));
  }

  private follow(rules?: Rules): void {
    this.panel.inert = !rules;
    if (rules && rules.version !== this.rules?.version) {
      const hadTurned = this.turned.size > 0;
      this.rules = rules;
      this.build(rules);
      if (hadTurned) this.tell("The recipe has changed, so the sliders start again from it.");
    } else if (rules && this.turned.size > 0) {
      this.showTurned();
    }
  }

  private build(rules: Rules): void {
    const opened = [...this.layers.querySelectorAll("details[open] summary")].map((item) => item.textContent);
    const groups = new Map<string, HTMLElement>();
    rules.dials.forEach((dial, index) => {
      const summary = element("summary", {}, dial.layer);
      const group =
        groups.get(dial.layer) ?? element("details", { open: opened.includes(dial.layer) }, summary);
      if (groups.has(dial.layer) && rules.dials[index - 1]?.rule !== dial.rule) group.append(element("hr"));
      groups.set(dial.layer, group);
      group.append(
        dialRow(dial, scaleOf(dial, rules), (value) => {
          this.turned.set(index, value);
          this.showTurned();
        }),
      );
    });
    this.layers.replaceChildren(...groups.values());
    this.panel.hidden = groups.size === 0;
    this.turned.clear();
    this.tell("");
  }

  private tell(problem: string): void {
    this.message.textContent = problem;
    this.saveButton.disabled = this.revertButton.disabled = this.turned.size === 0;
  }

  /** One request at a time, so that a drag never runs behind. */
  private async showTurned(): Promise<void> {
    this.isOutdated = true;
    while (this.isOutdated && !this.isTrying) {
      this.isOutdated = false;
      this.isTrying = true;
      this.tell(await this.studio.try(this.turned));
      this.isTrying = false;
    }
  }

  private revert(): void {
    if (this.rules) this.build(this.rules);
    this.showTurned();
  }

  private async save(): Promise<void> {
    const problem = await this.studio.save(this.turned);
    if (!problem) this.turned.clear();
    this.tell(problem);
  }
}

function bannerText({ state, mistake }: News): string {
  if (state !== "failed") return state === "baking" ? "Baking…" : "";
  return `${mistake ?? "The recipe has a mistake."}\nThis is the last world that baked.`;
}

export function addRules(studio: Studio): void {
  const banner = document.body.appendChild(element("p", { id: "baking", role: "status", className: "ui" }));
  studio.addEventListener("news", () => {
    banner.textContent = studio.news ? bannerText(studio.news) : "";
    banner.dataset.state = studio.news?.state;
  });
  new RulesPanel(studio);
}
