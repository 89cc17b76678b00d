import { useEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import { bytes, short } from "./format";
import { useIsDark, useSize } from "./hooks";

export interface Series {
  label: string;
  values: (number | null)[];
}

export interface PlotProps {
  label: string;
  /** Rises. It is Unix seconds for a time, and positions in names if there are those. */
  x: number[];
  xLabel: string;
  isTime?: boolean;
  /** Shows times as they are in UTC, and not in the browser's zone. */
  inUTC?: boolean;
  names?: string[];
  series: Series[];
  bars?: boolean;
  format?: (n: number) => string;
  /** Labels times by the clock alone, for a span of minutes. */
  byClock?: boolean;
  height: number;
}

export const mostSeries = 6;

const powersOfTwo = Array.from({ length: 50 }, (_, n) => 2 ** n);

function optionsOf(props: PlotProps, width: number): uPlot.Options {
  const style = getComputedStyle(document.documentElement);
  const colour = (name: string) => style.getPropertyValue(name);
  const axis = { stroke: colour("--faint"), grid: { stroke: colour("--line"), width: 1 }, ticks: { show: false } };
  const { names, series, format } = props;
  const clip = (name = "") => (name.length > 14 ? `${name.slice(0, 13)}…` : name);
  const named: uPlot.Axis = names
    ? { incrs: [1, 2, 5, 10, 20, 50, 100, 1e3, 1e4, 1e5], space: 90, values: (_, at) => at.map((i) => clip(names[i])) }
    : {};
  const clock: uPlot.Axis = {
    size: 28,
    space: 90,
    values: (_, at) => at.map((seconds) => new Date(seconds * 1000).toLocaleTimeString("en-GB")),
  };
  const barsOf = (i: number) =>
    uPlot.paths.bars!({
      // Each series has its part of the room around a position.
      disp: {
        x0: { unit: 1, values: (plot) => Array.from(plot.data[0], (x) => x - 0.4 + (0.8 * i) / series.length) },
        size: { unit: 1, values: () => [0.8 / series.length] },
      },
    });
  return {
    width,
    height: props.height,
    tzDate: props.inUTC ? (seconds) => uPlot.tzDate(new Date(seconds * 1000), "Etc/UTC") : undefined,
    scales: {
      x: { time: props.isTime ?? false, ...(props.bars && { range: (_, min, max) => [min - 0.6, max + 0.6] }) },
      y: props.bars || format ? { range: (_, min, max) => [Math.min(0, min * 1.05), max > 0 ? max * 1.05 : 1] } : {},
    },
    axes: [
      { ...axis, ...(props.byClock ? clock : named) },
      { ...axis, ...(format === bytes && { incrs: powersOfTwo }), size: 64, values: (_, at) => at.map(format ?? short) },
    ],
    series: [
      { label: props.xLabel, ...(names && { value: (_, i) => names[i] ?? "" }) },
      ...series.map(({ label }, i): uPlot.Series => {
        const stroke = colour(`--series-${i}`);
        const look = props.bars
          ? { fill: stroke, width: 0, paths: barsOf(i), points: { show: false } }
          : { width: 2, points: { space: 40 } };
        return { label, stroke, ...look, ...(format && { value: (_, n) => (n === null ? "" : format(n)) }) };
      }),
    ],
  };
}

export function Plot(props: PlotProps) {
  const element = useRef<HTMLDivElement>(null);
  const { width } = useSize(element);
  const isDark = useIsDark();
  useEffect(() => {
    if (width === 0) return;
    const plot = new uPlot(optionsOf(props, width), [props.x, ...props.series.map((series) => series.values)], element.current!);
    return () => plot.destroy();
  }, [props.x, props.series, props.bars, width, isDark]);
  return <div class="plot" role="figure" aria-label={props.label} ref={element} />;
}
