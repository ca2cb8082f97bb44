import { schema } from "../../catalog.ts";
import { backUpOlder, backupOp } from "../../features/transfer/index.ts";
import type { Extension } from "./run.ts";

export const backupCommand: Extension = {
  async unopened({ db, project }, input, role) {
    const { file } = backupOp.input.safeParse(input).data ?? {};
    // The operation itself refuses bad input, and an agent that is confined to its repository.
    if (!file || (role !== "owner" && project === "auto")) return undefined;
    const result = await backUpOlder(db, file, schema);
    return result && { result, text: () => `${backupOp.text(result)}\nBoth keep their older format.` };
  },
};
