import type { JSX } from "preact";
import { chooseLanguage, language, zone, ZONES } from "../base/viewer";
import { say } from "../words/say";

export function LanguageChoice(): JSX.Element {
  const [other, name] =
    language.value === "zh" ? (["en", "English"] as const) : (["zh", "简体中文"] as const);
  return (
    <button type="button" lang={other} onClick={() => chooseLanguage(other)}>
      {name}
    </button>
  );
}

export function ZoneChoice(): JSX.Element {
  return (
    <label class="zone">
      {say("Time zone")}
      <select value={zone.value} onChange={(event) => zone.set(event.currentTarget.value)}>
        {ZONES.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
    </label>
  );
}
