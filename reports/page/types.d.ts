// The data that page.c embeds. docs/json.md describes the report and the comparison.

interface Spread { sum: number; mean: number; min: number; max: number; min_rank: number; max_rank: number }
interface Times { self: Spread; total: Spread; cpu_self: Spread; cpu_total: Spread }
interface CallNode extends Times { id: number; parent: number | null; name: string; label: string; group: string }
interface FunctionRow extends Times { name: string; label: string; group: string; calls: number | null; charged: Spread }
interface Region { name: string; path: string[]; calls: number; throttled: boolean; self: Spread | null; total: Spread | null }

interface Report {
  run: {
    command: string[] | null; ranks: number; complete: boolean; wall_seconds: number; start: number;
    hosts: string[]; cpu: string | null; meta: Record<string, string> | null; notes: string[];
    busy_threads: number; peak_memory_bytes: Spread; paused: Spread; filter: string | null;
    endings: { ranks: string; text: string; exit_code: number | null }[];
  };
  quality: { samples: number; stacks_complete: number | null };
  events: { name: string; total: number | null; reason: string | null }[];
  findings: { kind: string; text: string }[];
  regions: Region[];
}

type Clock = "wall" | "cpu";
interface Source { label: string; file: string; isNewer: boolean; lines: { number: number; amount: number; text: string | null }[] }
// In seconds, or in the metric that --metric chose. No two functions have one label.
interface Profile extends Record<Clock, { title: string; sources: Source[] }> { unit: string; functions: FunctionRow[]; calltree: CallNode[] }
interface Heat { rows: { label: string; seconds: number[] }[]; ranks: number[]; hosts: number[]; hostNames: string[] }

// Times are microseconds. A bar is four numbers: begin, end, depth and an index into `names`.
interface Timeline {
  tracks: { rank: number; title: string; bars: number[] }[];
  names: { name: string; group: string }[];
  usage: [time: number, cores: number, bytes: number][];
  end: number; accuracy: string; isPartial: boolean;
}

// `values` are for sorting, and null where a cell is no number. `style` is a class.
interface TableRow { label: string; indent: number; style: string; texts: string[]; values: (number | null)[] }
interface Table {
  key: string | null; title: string; caption: string | null; labelHeading: string | null;
  headings: string[]; isSortable: boolean; isProse: boolean; rows: TableRow[]; notes: string[];
}

interface RunData { folder: string; report: Report; profiles: Profile[]; clock: Clock; heat: Heat; timeline: Timeline | null; tables: Table[] }

interface Change { base: number; new: number; change: number; percent: number | null; low: number; high: number; significant: boolean }
interface ComparedMetric extends Change { name: string; label: string; unit: string }
interface PathPart extends Change { name: string; id: number; parent: number | null; base_total: number; new_total: number }
interface Point extends Change { label: string; runs: number; cores: number; efficiency?: number }
interface Side { label: string; runs: number; command: string | null }
interface Trend { key: string | null; points: Point[]; functions: { name: string; seconds: number[] }[] }
interface Scaling { kind: string; points: Point[] }

interface Comparison {
  base: Side; new: Side; metric: ComparedMetric; notes: string[]; threshold_percent: number | null;
  differences: { key: string; base: string | null; new: string | null }[];
  regressions: { text: string }[];
  paths: PathPart[]; tables: Table[];
  trend: Trend | null; scaling: Scaling | null;
}

interface Column<Row> { title: string; value: (row: Row) => number | string; show?: (row: Row) => string | Node }
// `seconds` is the width, whatever the unit. Without a label, a box has its name, shortened.
interface FlameBox { id: number; parent: number | null; name: string; label?: string; seconds: number; colour: string; tip: string }
interface Drawing { canvas: HTMLCanvasElement; draw: () => void }
