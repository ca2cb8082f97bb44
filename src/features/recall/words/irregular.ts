/** English forms that no stemmer brings back to their word. Those that are also common words of their own are left out. */
const FORMS = `become became|begin began begun|break broke broken|bring brought|build built|buy bought|catch caught
  |choose chose chosen|come came|deal dealt|draw drew drawn|drink drank drunk|drive drove driven|eat ate eaten
  |fall fell fallen|feed fed|feel felt|fight fought|find found|fly flew flown|forget forgot forgotten|freeze froze frozen
  |get got gotten|give gave given|go went gone goes|grow grew grown|hang hung|hear heard|hide hid hidden|hold held
  |keep kept|know knew known|lead led|lend lent|lose lost|make made|mean meant|meet met|pay paid|ride rode ridden
  |run ran|say said|see saw seen|seek sought|sell sold|send sent|shoot shot|show shown|sing sang sung|sit sat
  |sleep slept|speak spoke spoken|spend spent|stand stood|steal stole stolen|swim swam|take took taken|teach taught
  |tell told|think thought|throw threw thrown|understand understood|wake woke|wear wore worn|win won|write wrote written
  |child children|foot feet|man men|mouse mice|person people|tooth teeth|wife wives|woman women`;

export const BASE_FORMS: ReadonlyMap<string, string> = new Map(
  FORMS.split("|").flatMap((group) => {
    const [base = "", ...forms] = group.trim().split(" ");
    return forms.map((form) => [form, base] as const);
  }),
);
