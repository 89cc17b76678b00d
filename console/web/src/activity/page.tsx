import { bytes, short } from "../format";
import { useQuery } from "../hooks";
import { Section, WhenLoaded } from "../parts";
import { Plot } from "../plot";
import { History, Totals } from "./history";
import { Sessions } from "./sessions";

type Measure = "process" | "reserved" | "cache" | "hits" | "misses" | "statements" | "read" | "written";
type Sample = Record<"at" | Measure, number>;

const samplesSQL = `
  SELECT at, process_memory_bytes AS process, statement_memory_bytes AS reserved, cache_bytes AS cache,
         cache_hits / seconds AS hits, cache_misses / seconds AS misses, statements / seconds AS statements, rows_read / seconds AS read, rows_written / seconds AS written
  FROM (SELECT *, at - lag(at) OVER (ORDER BY at) AS seconds FROM gpgo_server_history, LATERAL (SELECT extract(epoch FROM sampled_at)::float8) t (at)) samples
  WHERE seconds > 0 ORDER BY at`;

const charts: { title: string; format: (n: number) => string; measures: Partial<Record<Measure, string>> }[] = [
  { title: "Memory", format: bytes, measures: { process: "Server", reserved: "Statements", cache: "Cache" } },
  { title: "Cache reads a second", format: short, measures: { hits: "Hits", misses: "From disk" } },
  { title: "Statements a second", format: short, measures: { statements: "Statements" } },
  { title: "Rows a second", format: short, measures: { read: "Read", written: "Written" } },
];

function LastHour() {
  const answer = useQuery<Sample>(samplesSQL, { every: 5000 });
  return (
    <Section title="The last hour">
      <WhenLoaded answer={answer} empty="The server has just started. Its first figures come within ten seconds.">
        {(samples) => (
          <div class="charts">
            {charts.map(({ title, format, measures }) => (
              <div>
                <h3>{title}</h3>
                <Plot
                  label={title}
                  x={samples.map((sample) => sample.at)}
                  xLabel="Time"
                  isTime
                  byClock
                  series={Object.entries(measures).map(([measure, label]) => ({
                    label,
                    values: samples.map((sample) => sample[measure as Measure]),
                  }))}
                  format={format}
                  height={170}
                />
              </div>
            ))}
          </div>
        )}
      </WhenLoaded>
    </Section>
  );
}

export function ActivityPage() {
  return (
    <main>
      <Sessions />
      <LastHour />
      <History title="Costliest statements in the history" sortedBy="Time" />
      <Totals />
    </main>
  );
}
