import type { View } from "../../../graph/view.ts";
import { chanceOfRecall } from "../schedule/chance.ts";
import { studyTime } from "../schedule/days.ts";
import { studySettings } from "../settings.ts";
import { MASTERED, type Topic } from "../topic.ts";

/** When a student's standing is judged, and by what. */
export interface StudyTime {
  at: number;
  timeZone: string;
  /** A topic has faded when the chance of recalling it is below this. */
  fadesAt: number;
}

export async function studyTimeOf(view: View, at: string | undefined): Promise<StudyTime> {
  const { timeZone, retention } = await studySettings(view);
  // Well below the retention, so that a topic is due for some time before it counts as forgotten.
  return { at: studyTime(at, timeZone, view.now), timeZone, fadesAt: Math.min(0.8, retention - 0.1) };
}

type Studied = Pick<Topic, "progress">;

export const isDue = ({ progress: { due_at } }: Studied, { at }: StudyTime): boolean => due_at !== null && due_at <= at;

export const hasFaded = (topic: Studied, studyTime: StudyTime): boolean =>
  isDue(topic, studyTime) && (chanceOfRecall(topic.progress, studyTime.at) ?? 1) < studyTime.fadesAt;

/** Whether other topics can be built on it. */
export const isSolid = (topic: Topic, studyTime: StudyTime): boolean =>
  topic.progress.mastery >= MASTERED && !hasFaded(topic, studyTime);

export const percent = (share: number): string => `${Math.round(share * 100)}%`;
