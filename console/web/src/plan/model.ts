// Turns the JSON of EXPLAIN ANALYZE into what the Plan page shows.

/** A node, with those of its keys that have a place of their own. */
export interface PlanNode {
  "Node Type": string;
  "Join Type"?: string;
  Operation?: string;
  "Partial Mode"?: string;
  "Relation Name"?: string;
  Alias?: string;
  "Index Name"?: string;
  "CTE Name"?: string;
  "Subplan Name"?: string;
  Slice?: number;
  Senders?: number;
  Receivers?: number;
  "Actual Total Time"?: number;
  "Actual Loops"?: number;
  "Total Plan Rows"?: number;
  "Total Actual Rows"?: number;
  "Disk Usage"?: number;
  Skew?: number;
  Plans?: PlanNode[];
  [other: string]: string | number | boolean | string[] | PlanNode[] | undefined;
}

export type PlanDocument = [{ Plan: PlanNode; "Execution Time": number }];

export interface Step {
  /** Its place in the plan, from the top. */
  number: number;
  node: PlanNode;
  /** The milliseconds with its inputs, and without. */
  time: number;
  ownTime: number;
  /** The slice that runs it. A motion is in the one that receives. */
  slice: number;
  /** How far it is indented, and how far those nodes above it are whose inputs it lies among. */
  depth: number;
  forks: number[];
}

export function stepsOf(root: PlanNode): Step[] {
  const steps: Step[] = [];
  const cteTimes = new Map<string, number>();
  const add = (node: PlanNode, slice: number, depth: number, forks: number[]): Step => {
    const step: Step = { number: steps.length, node, time: 0, ownTime: 0, slice, depth, forks };
    steps.push(step);
    // A lone input is indented less, so that a deep plan leaves room for its words.
    const isFork = (node.Plans?.length ?? 0) > 1;
    const inputs = (node.Plans ?? []).map((input) =>
      add(input, node.Slice ?? slice, depth + (isFork ? 2 : 1), isFork ? [...forks, depth] : forks),
    );
    const below = inputs.reduce((sum, input) => sum + input.time, 0);
    const measured = (node["Actual Total Time"] ?? 0) * (node["Actual Loops"] ?? 0);
    // A running node has no time until it first yields, and a motion's senders work while its receivers do.
    step.time = Math.max(measured, below);
    step.ownTime = step.time - below;
    // A CTE is shown below its first reader, but any of them may be the one that waits for it.
    const cte = node["CTE Name"];
    if (cte && inputs.length > 0) cteTimes.set(cte, below);
    else if (cte) step.ownTime = Math.max(measured - (cteTimes.get(cte) ?? 0), 0);
    return step;
  };
  add(root, 0, 0, []);
  return steps;
}

export const isMotion = (node: PlanNode) => node.Slice !== undefined;

export function titleOf(node: PlanNode): string {
  const join = node["Join Type"] ?? "Inner";
  const stage = node["Partial Mode"] ?? "Simple";
  let title = node.Operation ?? node["Node Type"];
  if (join !== "Inner") title = `${title.replace(/ Join$/, "")} ${join} Join`;
  if (stage !== "Simple") title = `${stage} ${title}`;
  if (isMotion(node)) title += ` ${node.Senders} → ${node.Receivers}`;
  return title;
}

/** Says in a line what a node works on. */
export function subjectOf(node: PlanNode): string {
  const relation = node["Relation Name"] ?? node["CTE Name"];
  const alias = node.Alias !== relation && node.Alias;
  const condition = ["Hash Cond", "Index Cond", "Group Key", "Hash Key", "Sort Key", "Merge Key", "Join Filter", "Filter"]
    .map((key) => node[key])
    .find(Boolean);
  return [relation, alias, Array.isArray(condition) ? condition.join(", ") : condition].filter(Boolean).join("  ");
}

/** Returns the keys and values that the page has no other place for. */
export function detailsOf(node: PlanNode): [string, string][] {
  const shownElsewhere = [
    "Node Type",
    "Plans",
    "Parent Relationship",
    "Senders",
    "Receivers",
    "Slice",
    "Segments",
    "Startup Cost",
    "Plan Width",
  ];
  return Object.entries(node)
    .filter(([key]) => !shownElsewhere.includes(key))
    .map(([key, value]) => [
      key,
      Array.isArray(value) ? value.join(", ") : `${value}${/ Usage$/.test(key) ? " kB" : / Time$/.test(key) ? " ms" : ""}`,
    ]);
}

/** Returns how many times more rows there were than the planner expected, if it erred by much. Fewer may be the work of a LIMIT or a join's filter. */
export function underestimate(node: PlanNode): number | undefined {
  const actual = node["Total Actual Rows"] ?? 0;
  const times = actual / Math.max(node["Total Plan Rows"] ?? actual, 1);
  return times >= 10 && actual >= 1000 ? times : undefined;
}

/** Returns a motion's skew if it matters. Senders may differ only because they share out a scan's blocks as they come. */
export function skewOf(node: PlanNode): number | undefined {
  return node["Node Type"] === "Redistribute Motion" && (node.Skew ?? 1) >= 1.5 && (node["Total Actual Rows"] ?? 0) >= 1000
    ? node.Skew
    : undefined;
}
