/** Draws on a canvas. This is the one place where amounts become floating point. */

import uPlot from "uplot";
import { moneyStyle, UNKNOWN } from "../base/format";
import { locale } from "../base/viewer";
import { acrossOf, bandSeries, shownValue, type Drawing, type Line, type Series } from "./drawing";

const HEIGHT_PIXELS = 260;
const COLOURS = [
  "#0f766e",
  "#6366f1",
  "#d97706",
  "#0284c7",
  "#be185d",
  "#65a30d",
  "#7c3aed",
  "#78716c",
];
const INK = "#57606a";
const GRID = { stroke: "#eaeef2", width: 1 };
const BAND = "#64748b26";
const MARK = "#dc262622";
const STROKES: Record<NonNullable<Line["style"]>, uPlot.Series> = {
  expected: { stroke: COLOURS[0], width: 2, dash: [9, 6], class: "line-dashed" },
  compared: { stroke: "#e8790c", width: 2.5, dash: [3, 3], class: "line-dotted" },
};

export const SERIES_MAX = COLOURS.length;

type Points = (number | null)[];
type Drawn = [style: uPlot.Series, points: Points];

const pointsOf = ({ values }: Series): Points =>
  values.map((value) => (value === null ? null : Number(value)));

function drawn(drawing: Drawing, series: Series, style: uPlot.Series, points?: Points): Drawn {
  const value: uPlot.Series.Value = (_plot, _value, _series, index) =>
    index === null ? UNKNOWN : shownValue(drawing, series, index);
  return [
    { label: series.label, points: { show: false }, value, ...style },
    points ?? pointsOf(series),
  ];
}

/** Each bar reaches the end of its part of the stack, and the earlier ones are drawn over it.
 * Negative values stack downwards. */
function barSeries(drawing: Drawing): Drawn[] {
  const [tops, bottoms] = [drawing.categories.map(() => 0), drawing.categories.map(() => 0)];
  return (drawing.bars ?? [])
    .map((series, index) => {
      const ends = pointsOf(series).map((value, at) => {
        const stack = (value ?? 0) < 0 ? bottoms : tops;
        return (stack[at] = (stack[at] ?? 0) + (value ?? 0));
      });
      const paths = uPlot.paths.bars?.({ size: [0.75, 48] });
      return drawn(drawing, series, { fill: COLOURS[index], paths, width: 0 }, ends);
    })
    .reverse();
}

/** A value with no neighbour has no line, so it gets a dot. */
function lineSeries(drawing: Drawing): Drawn[] {
  return (drawing.lines ?? []).map((line, index) => {
    const colour = COLOURS[((drawing.bars?.length ?? 0) + index) % SERIES_MAX];
    const show = line.values.filter((value) => value !== null).length === 1;
    const stroke = line.style
      ? STROKES[line.style]
      : { stroke: colour, width: 2.5, class: "line-solid" };
    return drawn(drawing, line, { ...stroke, points: { show } });
  });
}

function edgeSeries(drawing: Drawing): Drawn[] {
  const [edge, mean] = [
    { stroke: "#94a3b8", width: 0.5 },
    { stroke: "#1f2328", width: 1.5, dash: [5, 4] },
  ];
  return bandSeries(drawing).map((series, index) =>
    drawn(drawing, series, index < 2 ? edge : mean),
  );
}

function drawHighlight(plot: uPlot, [first, last]: [number, number]): void {
  const left = plot.valToPos(first - 0.5, "x", true);
  plot.ctx.fillStyle = MARK;
  plot.ctx.fillRect(
    left,
    plot.bbox.top,
    plot.valToPos(last + 0.5, "x", true) - left,
    plot.bbox.height,
  );
}

function axesOf({ categories, ticks = categories, isMoney }: Drawing): uPlot.Axis[] {
  const compact = new Intl.NumberFormat(locale(), {
    notation: "compact",
    maximumSignificantDigits: 3,
    ...(isMoney && moneyStyle()),
    currencyDisplay: "narrowSymbol",
  });
  return [
    {
      stroke: INK,
      grid: { show: false },
      ticks: GRID,
      size: 32,
      space: 9 * Math.max(0, ...ticks.map((tick) => tick.length)) + 16,
      incrs: [1, 2, 3, 6, 7, 12, 14, 24, 48, 96, 192, 384],
      values: (_plot, splits) => splits.map((index) => ticks[index] ?? ""),
    },
    {
      stroke: INK,
      grid: GRID,
      ticks: { show: false },
      size: isMoney ? 62 : 50,
      values: (_plot, splits) => splits.map((each) => compact.format(each)),
    },
  ];
}

/** Follows the holder's width, until the function that it returns is called. */
export function plot(drawing: Drawing, holder: HTMLElement): () => void {
  const { categories, highlighted } = drawing;
  const bars = barSeries(drawing);
  const series = [...bars, ...edgeSeries(drawing), ...lineSeries(drawing)];
  const size = () => ({ width: holder.clientWidth, height: HEIGHT_PIXELS });
  const options: uPlot.Options = {
    ...size(),
    cursor: { y: false, points: { show: false }, drag: { x: false } },
    scales: {
      x: { time: false, range: [-0.5, categories.length - 0.5] },
      y: {
        range: (_plot, least, most) => [Math.min(0, least * 1.05), most > 0 ? most * 1.05 : 1],
      },
    },
    axes: axesOf(drawing),
    series: [
      { label: acrossOf(drawing), value: (_plot, index) => categories[index] ?? UNKNOWN },
      ...series.map(([style]) => style),
    ],
    bands: drawing.band ? [{ series: [bars.length + 1, bars.length + 2], fill: BAND }] : [],
    hooks: { drawAxes: highlighted ? [(canvas) => drawHighlight(canvas, highlighted)] : [] },
  };
  const canvas = new uPlot(
    options,
    [categories.map((_, index) => index), ...series.map(([, points]) => points)],
    holder,
  );
  const sizes = new ResizeObserver(() => canvas.setSize(size()));
  sizes.observe(holder);
  return () => {
    sizes.disconnect();
    canvas.destroy();
  };
}
