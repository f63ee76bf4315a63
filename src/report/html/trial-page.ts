// The browser's script is compiled against this file too, so it imports nothing.

export type Tone = 'good' | 'doubtful' | 'bad' | 'accent' | 'plain' | 'absent';

/** What the page of a simulation or a drill is drawn from. */
export interface TrialPage {
  readonly title: string;
  readonly outcome: string;
  readonly tone: Tone;
  readonly summary: string;
  readonly figures: readonly Figure[];
  /** Problems are shown before the timeline, since they put it in doubt. */
  readonly problems: readonly { readonly text: string; readonly places: readonly string[] }[];
  /** Sections that are drawn above the timeline. */
  readonly overview?: readonly Section[];
  readonly timeline: Timeline;
  /** Empty sections are not drawn. */
  readonly sections: readonly Section[];
}

export interface Figure {
  readonly label: string;
  readonly value: number | string;
  readonly tone?: Tone;
}

export interface Timeline {
  readonly seconds: number;
  /** Says which run this is, if there were several. */
  readonly caption?: string;
  /** The time that the headline gives, which is drawn as a line across the lanes. */
  readonly moment?: { readonly atSeconds: number; readonly label: string };
  readonly lanes: readonly TimelineLane[];
  /** The label of each lane state. A state without one is not drawn. */
  readonly states: Readonly<Record<string, string>>;
  readonly events: readonly TimelineEvent[];
  readonly traffic?: {
    readonly intervalSeconds: number;
    readonly intervals: readonly TrafficInterval[];
  };
}

export interface TimelineLane {
  readonly name: string;
  readonly note?: string;
  readonly spans: readonly { readonly state: string; readonly fromSeconds: number }[];
}

export interface TimelineEvent {
  readonly atSeconds: number;
  readonly message: string;
  /** An index into `lanes`. An event without one belongs to the whole operation. */
  readonly lane?: number;
  /** This is `undefined` for an event that the lanes or the traffic already show. */
  readonly mark?: EventMark;
  readonly isTrouble: boolean;
}

export interface EventMark {
  /** The single character that is drawn in the mark. */
  readonly sign: string;
  readonly meaning: string;
  readonly tone: Tone;
}

export interface TrafficInterval {
  readonly atSeconds: number;
  readonly ok: number;
  readonly shed: number;
  readonly lost: number;
  readonly medianMs?: number;
  readonly p99Ms?: number;
}

export type Section =
  | { readonly title: string; readonly reasons: readonly Reason[]; readonly tone: Tone }
  | { readonly title: string; readonly points: readonly string[] }
  | {
      readonly title: string;
      readonly columns: readonly string[];
      readonly rows: readonly (readonly Cell[])[];
    };

export type Cell = string | number | { readonly text: string; readonly tone: Tone };

export interface Reason {
  readonly text: string;
  readonly details?: readonly string[];
  /** Lines that a program printed. */
  readonly output?: readonly string[];
  readonly fix?: string;
  readonly rule?: string;
}
