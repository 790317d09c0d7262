import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { AsTable } from "./as_table";
import { acrossOf, bandSeries, shownValue, type Drawing } from "./drawing";
import { plot } from "./plot";

function Values({ drawing }: { drawing: Drawing }): JSX.Element {
  const series = [...(drawing.bars ?? []), ...(drawing.lines ?? []), ...bandSeries(drawing)];
  return (
    <div class="values" role="group" aria-label={drawing.title} tabIndex={0}>
      <table>
        <thead>
          <tr>
            <th scope="col">{acrossOf(drawing)}</th>
            {series.map(({ label }) => (
              <th key={label} scope="col">
                {label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {drawing.categories.map((category, index) => (
            <tr key={index}>
              <th scope="row">{category}</th>
              {series.map((each) => (
                <td key={each.label}>{shownValue(drawing, each, index)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Chart({ drawing }: { drawing: Drawing }): JSX.Element {
  const holder = useRef<HTMLDivElement>(null);
  const content = JSON.stringify(drawing); // so that an equal one is not drawn again
  useEffect(
    () => (holder.current ? plot(JSON.parse(content) as Drawing, holder.current) : undefined),
    [content],
  );
  return (
    <figure class="chart">
      <figcaption>{drawing.title}</figcaption>
      <div ref={holder} role="img" aria-label={drawing.title} />
      <AsTable>{() => <Values drawing={drawing} />}</AsTable>
    </figure>
  );
}
