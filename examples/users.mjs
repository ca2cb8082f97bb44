// A memory for each user of an app. With CAIRN_SERVER and CAIRN_TOKEN set, the same program calls a server.
import { openCairn } from "cairn-memory";

const cairn = await openCairn({ client: "users-example" });
try {
  const [mira, oskar] = [cairn.forUser("sample-mira"), cairn.forUser("sample-oskar")];
  await mira.ingest({ source: "chat-1", messages: [{ speaker: "user", text: "I am allergic to peanuts." }] });

  const has = (text) => (text.includes("peanuts") ? "yes" : "no");
  const knows = async (user) => has((await user.context({ prompt: "Suggest a snack", tokens: 500 })).text);

  console.log("In Mira's next prompt:", await knows(mira));
  console.log("In Oskar's:", await knows(oskar));
  console.log("In her export:", has((await mira.exportUser()).data));
  await mira.eraseUser();
  console.log("After erasing her:", await knows(mira));
} finally {
  await cairn.close();
}
