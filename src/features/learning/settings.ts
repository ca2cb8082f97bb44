import { localZone } from "../../base/zones.ts";
import type { View } from "../../graph/view.ts";
import type { StudySettingsRow } from "./tables.ts";

export interface StudySettings {
  scheduler: StudySettingsRow["scheduler"];
  retention: number;
  /** The project's, or else the server's. */
  timeZone: string;
}

export const DEFAULT_SETTINGS = { scheduler: "fsrs", retention: 0.9, time_zone: null } as const;

export async function settingsRow(view: View): Promise<StudySettingsRow | undefined> {
  return view.open("study_settings").orderBy("id").executeTakeFirst();
}

export async function studySettings(view: View): Promise<StudySettings> {
  const { scheduler, retention, time_zone } = (await settingsRow(view)) ?? DEFAULT_SETTINGS;
  return { scheduler, retention, timeZone: time_zone ?? localZone() };
}
