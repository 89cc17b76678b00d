import { useState } from "preact/hooks";
import { bytes, count, duration, percent, plural, short } from "../format";
import { Bar, Clipped } from "../parts";
import { type PlanNode, type Step, detailsOf, isMotion, skewOf, stepsOf, subjectOf, titleOf, underestimate } from "./model";

const colourOf = (slice: number) => `var(--series-${slice % 6})`;

const ownTimeOf = (steps: Step[]) => steps.reduce((sum, step) => sum + step.ownTime, 0);

function reveal(step: Step) {
  const row = document.getElementById(`step-${step.number}`)!;
  row.scrollIntoView({ block: "center" });
  row.focus();
}

function Flags({ node }: { node: PlanNode }) {
  const spilled = node["Disk Usage"];
  const skew = skewOf(node);
  const surprise = underestimate(node);
  return (
    <>
      {spilled !== undefined && <span class="badge bad">spilled {bytes(spilled * 1024)}</span>}
      {skew && <span class="badge warn">skew {skew.toFixed(1)}×</span>}
      {surprise && <span class="badge warn">{short(surprise)}× the estimate</span>}
    </>
  );
}

interface Whole {
  time: number;
  costliest: Step;
  isLive: boolean;
}

function StepRow({ step, whole }: { step: Step; whole: Whole }) {
  const { node } = step;
  const [isOpen, setOpen] = useState(false);
  const rows = node["Total Actual Rows"];
  const estimate = node["Total Plan Rows"];
  const hasRun = (node["Actual Loops"] ?? 0) > 0;
  const classes = ["step", isMotion(node) && "motion", step === whole.costliest && "costliest"];
  return (
    <details
      class={classes.filter(Boolean).join(" ")}
      style={{ "--slice": colourOf(step.slice), "--sender": colourOf(node.Slice ?? 0), "--depth": step.depth }}
      onToggle={(event) => setOpen(event.currentTarget.open)}
    >
      <summary id={`step-${step.number}`}>
        <span class="slice">{step.slice}</span>
        <span class="what">
          {step.forks.map((depth) => (
            <span class="fork" style={{ "--depth": depth }} />
          ))}
          <strong>
            {node["Subplan Name"] && `${node["Subplan Name"]}: `}
            {titleOf(node)}
          </strong>
          {isMotion(node) && <span class="sender">from slice {node.Slice}</span>}
          {step === whole.costliest && <span class="badge hot">costliest</span>}
          <Flags node={node} />
          <Clipped text={subjectOf(node)} code />
        </span>
        <span class="time">
          {step.time > 0 && (
            <>
              <Bar share={step.ownTime / whole.time} label="Share of the time" />
              {duration(step.ownTime)}
            </>
          )}
        </span>
        <span class="number">
          {hasRun ? count(rows ?? 0) : rows !== undefined && <span class="faint">{whole.isLive ? "none yet" : "not run"}</span>}
        </span>
        <span class="number faint">{estimate !== undefined && (estimate < 1e10 ? count(estimate) : short(estimate))}</span>
      </summary>
      {isOpen && (
        <dl>
          {detailsOf(node).map(([key, value]) => (
            <>
              <dt>{key}</dt>
              <dd>{value}</dd>
            </>
          ))}
        </dl>
      )}
    </details>
  );
}

/** Shows how the time divides among the slices. */
function Slices({ steps, time }: { steps: Step[]; time: number }) {
  const slices = [...new Set(steps.map((step) => step.slice))].sort((a, b) => a - b);
  return (
    <div class="slices" role="group" aria-label="Time by slice">
      {slices.map((slice) => {
        const own = steps.filter((step) => step.slice === slice);
        const share = ownTimeOf(own) / time;
        const label = `Slice ${slice}: ${percent(share)}`;
        return (
          <button style={{ "--slice": colourOf(slice), flexGrow: share }} title={label} aria-label={label} onClick={() => reveal(own[0]!)}>
            {share > 0.08 && label}
          </button>
        );
      })}
    </div>
  );
}

export function PlanTree({ root, isLive }: { root: PlanNode; isLive: boolean }) {
  const steps = stepsOf(root);
  const costliest = steps.reduce((most, step) => (step.ownTime > most.ownTime ? step : most));
  const whole = { time: ownTimeOf(steps) || 1, costliest, isLive };
  const motions = steps.filter((step) => isMotion(step.node)).length;
  return (
    <>
      <div class="tools">
        <span class="faint grows">
          {plural(new Set(steps.map((step) => step.slice)).size, "slice")} joined by {plural(motions, "motion")}. Rows flow upward.
        </span>
        <button onClick={() => reveal(costliest)}>
          Costliest: {titleOf(costliest.node)}, {percent(costliest.ownTime / whole.time)}
        </button>
      </div>
      <Slices steps={steps} time={whole.time} />
      <div class="scrolls">
        <div class="plan" style={{ "--deepest": Math.max(1, ...steps.map((step) => step.depth)) }}>
          <div class="head" aria-hidden="true">
            <span>Slice</span>
            <span>Node</span>
            <span class="number">Own time</span>
            <span class="number">Rows</span>
            <span class="number">Estimate</span>
          </div>
          {steps.map((step) => (
            <StepRow key={step.number} step={step} whole={whole} />
          ))}
        </div>
      </div>
    </>
  );
}
