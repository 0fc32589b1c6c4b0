// The dialogs that change the simulated cloud by hand.
import { html } from "lit";
import { isPlainObject, type SimulatedCloud, type SimulatedObject, type Value } from "stackstep";
import { ask } from "../ui/dialog.ts";
import { field, rawText, text, textArea } from "../ui/forms.ts";
import { parseValue, valueText } from "../ui/values.ts";

/** A value that holds a secret, an asset or a reference has no text that could be typed back. */
function isTypeable(value: Value): boolean {
  if (typeof value !== "object" || value === null) return true;
  return (Array.isArray(value) || isPlainObject(value)) && Object.values(value).every(isTypeable);
}

const typed = (value: Value) => (typeof value === "string" && !/[\r\n]/.test(value) ? value : JSON.stringify(value));

export function askToChange(cloud: SimulatedCloud, object: SimulatedObject): Promise<boolean> {
  const entries = Object.entries({ ...object.inputs, ...object.outputs });
  const fields = entries.map(([key, value], i) =>
    field(key, `value-${i}`, isTypeable(value) ? { value: typed(value) } : { placeholder: valueText(value) }),
  );
  return ask({
    title: `Change ${object.id}`,
    body: html`<p>As if someone edited it in the cloud's own console. The engine learns of it only by a refresh.</p>
      <div class="fields">${fields}</div>
      <div class="fields">${field("Another property", "key")}${field("Its value", "value")}</div>`,
    confirm: "Change",
    submit(form) {
      const changes: [string, Value][] = [];
      for (const [i, [key, value]] of entries.entries()) {
        const now = rawText(form, `value-${i}`);
        if (now === (isTypeable(value) ? typed(value) : "")) continue;
        changes.push([key, now === "" ? null : typed(value) === value ? now : parseValue(now)]);
      }
      if (text(form, "key")) changes.push([text(form, "key"), parseValue(rawText(form, "value"))]);
      return cloud.change(object.id, Object.fromEntries(changes));
    },
  });
}

export function askToAdd(cloud: SimulatedCloud, objects: readonly SimulatedObject[]): Promise<boolean> {
  const types = [...new Set(objects.map((object) => object.type))];
  return ask({
    title: "Make an object by hand",
    body: html`<p>No program declares it. Import or read it by its ID, or let a deployment collide with its name.</p>
      ${field("Type", "type", { placeholder: "demo:index:Bucket", required: true, suggestions: types })}
      ${field("ID", "id", { required: true })} ${textArea("Properties, as JSON", "inputs", "{}")}`,
    confirm: "Make it",
    submit(form) {
      const id = text(form, "id");
      const inputs = parseValue(text(form, "inputs") || "{}");
      if (!isPlainObject(inputs)) throw new Error('The properties must be a JSON object, such as {"name": "logs"}.');
      if (objects.some((object) => object.id === id)) throw new Error(`An object with the ID ${id} exists already.`);
      return cloud.put({ id, type: text(form, "type"), inputs });
    },
  });
}
