// The data that page.c embeds. docs/json.md describes the report and the comparison.

interface Report {
  run: {
    command: string[] | null; ranks: number; wall_seconds: number; start: number; hosts: string[];
    cpu: string | null; meta: Record<string, string> | null; busy_threads: number;
    peak_memory_bytes: { max: number }; window: object | null;
  };
  quality: { samples: number; stacks_complete: number | null };
  events: { name: string; total: number | null }[];
  findings: { kind: string; text: string }[];
}

// `values` are for sorting, and null where a cell is no number. `style` is a class.
interface TableRow { label: string; indent: number; style: string; texts: string[]; values: (number | null)[] }
interface Table {
  view: string; key: string | null; title: string | null; caption: string | null; labelHeading: string | null;
  headings: string[]; isSortable: boolean; isProse: boolean; rows: TableRow[]; notes: string[];
}

// The mean over ranks. With a time axis, there follow the number of an epoch, and from that one on
// each epoch's amount in the profile's `step`.
type Series = number[];
// A parent comes first, and -1 is none. Function -1 is [small paths].
type PathRow = [parent: number, func: number, own: Series];
// For each column of ranks, the amount of the one that is furthest from the mean, and which that is.
interface HeatRow { function: number; mean: number; amounts: (number | null)[]; offsets: number[] }
// One measure. Its lists of functions and lines lack their smallest rows if room was short.
interface Profile {
  metric: string; title: string; unit: string; isOfWholeRun: boolean; step: number;
  groups: [name: string, own: Series][];
  functions: [func: number, max: number, own: Series][];
  lines: [func: number, file: number, line: number, own: Series][];
  paths: PathRow[];
  heat: HeatRow[];
}

// `name` is there if it says more than the label.
interface FunctionName { label: string; group: string; name?: string; calls?: number }
interface Loop { function: number; first: number; last: number; text: string }
interface SourceFile { path: string; isMissing: boolean; isNewer: boolean; lines: Record<string, string | undefined>; loops: Loop[] }

// The epochs from `first` up to `end`.
interface Stretch { first: number; end: number }
interface Phase extends Stretch { name: string; tables?: Table[] }
// `edges` are seconds, one more than there are epochs. `memory` is the largest process's.
interface TimeAxis { edges: number[]; memory: number[]; phases: Phase[] }

interface Ranks { numbers: number[]; hosts: number[]; hostNames: string[]; perColumn: number }
// Two square matrices over blocks of ranks, with a row for each sender.
interface Peers { ranks: number; perBlock: number; messages: number[]; bytes: number[]; hasLostPairs: boolean }

// Times are nanoseconds. A bar is three numbers: the gap since the last one, its length, and an index
// into `names`. `shares` divide the timeline evenly, and are in ten-thousandths.
interface TimelineRow { bars: number[]; omitted: { group: string; bars: number; shares: number[] }[] }
interface Timeline {
  tracks: { rank: number; title: string; isSampled: boolean; rows: TimelineRow[] }[];
  names: { name: string; group: string }[];
  usage: [time: number, cores: number, bytes: number][];
  from: number; to: number; longestOmitted: number; tooDeep: number; sampleDepth: number;
  accuracy: string; isPartial: boolean;
}

// For `axis`, a string says why there is none.
interface RunData {
  folder: string; report: Report; seeksFindings: boolean; measure: string; profiles: Profile[];
  functions: FunctionName[]; files: SourceFile[]; ranks: Ranks; peers: Peers | null;
  tables: Table[]; axis: TimeAxis | string; timeline: Timeline | null;
}

interface Change { base: number; new: number; change: number; percent: number | null; low: number; high: number; significant: boolean }
interface ComparedMetric extends Change { name: string; label: string; unit: string }
interface PathPart extends Change { name: string; id: number; parent: number | null; base_total: number; new_total: number }
interface Point extends Change { label: string; runs: number; cores: number; efficiency?: number }
interface Side { label: string; runs: number; command: string | null }
interface Trend { key: string | null; points: Point[]; functions: { name: string; seconds: number[] }[] }
interface Scaling { kind: string; points: Point[] }

interface Comparison {
  base: Side; new: Side; metric: ComparedMetric; threshold_percent: number | null;
  regressions: { text: string }[];
  paths: PathPart[]; tables: Table[];
  trend: Trend | null; scaling: Scaling | null;
}

// What the scripts pass to each other.

type Format = (value: number) => string;
interface Column<Row> { title: string; value: (row: Row) => number | string; show?: (row: Row) => string | Node }
interface GridOptions<Row> {
  isSortable?: boolean;
  // What a click or Enter changes in the page's state. A row is marked while the state has that.
  choice?: (row: Row) => Record<string, string>;
  isMarked?: (row: Row) => boolean;
}
interface Drawing { canvas: HTMLCanvasElement; draw: () => void }
// `key` tells it from its siblings, and `choice` is what choosing it changes besides the zoom.
interface FlameBox {
  key: string; label: string; name: string; amount: number; colour: string; tip: string;
  choice?: Record<string, string>; children: () => FlameBox[];
}
// `matched` gives the amount of the stacks that hold a label that passes the test.
interface Flame { root: FlameBox; format: Format; matched: (test: (label: string) => boolean) => number }
interface PathNode { func: number; parent: PathNode | null; children: PathNode[]; own: number; total: number }
// The chosen measure in the chosen stretch, which is null for the whole run.
interface Amounts {
  profile: Profile; stretch: Stretch | null; format: Format; whole: number;
  of: (series: Series) => number; nodes: PathNode[];
}
