import type { VNode } from "preact";
import { call, request } from "../../lib/api.ts";
import { useLoad } from "../../lib/query.ts";
import { Loaded } from "../../ui/states.tsx";
import { type Access, AccessList } from "./access-list.tsx";
import { Setting } from "./setting.tsx";

const EVERYONES = {
  about: "Apps such as claude.ai that you or a member approved.",
  list: async (): Promise<Access[]> =>
    (await call("tokenList", {})).tokens.filter(({ client, revokedAt }) => client && !revokedAt),
  revoke: (id: string): Promise<object> => call("tokenRevoke", { id }),
};

const OWN: typeof EVERYONES = {
  about: "Apps such as claude.ai that you approved.",
  list: async () => (await (await request("GET", "session/grants")).json()).grants,
  revoke: async (id) => (await request("DELETE", `session/grants/${id}`)).json(),
};

export function Grants({ everyones }: { everyones: boolean }): VNode {
  const { about, list, revoke } = everyones ? EVERYONES : OWN;
  const query = useLoad(about, list);
  return (
    <Setting title="Connected apps" about={about}>
      <Loaded query={query}>
        {(grants) => <AccessList entries={grants} empty="No app is connected." revoke={revoke} />}
      </Loaded>
    </Setting>
  );
}
