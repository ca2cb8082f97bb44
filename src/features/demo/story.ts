import { DAY } from "../../base/zones.ts";
import type { Caller } from "../../ops/define.ts";
import { course } from "./course.ts";
import { chat, handbook, incident, planning } from "./sources.ts";

/** Calls an operation, and gives the ids of any facts in its result. */
type DemoCall = (operation: string, input: object) => Promise<string[]>;

/** What one writer did at one sitting. */
export interface Scene {
  at: number;
  writer: Omit<Caller, "connection">;
  act(call: DemoCall): Promise<unknown>;
}

const OWNER = { user: "mira", client: "console", role: "owner" } as const;
const EDITOR = { user: "mira", client: "claude-code", role: "agent" } as const;
const PAIR = { user: "oskar", client: "cursor", role: "agent" } as const;
const BOT = { client: "notes-bot", role: "agent" } as const;

const ENTITIES: Record<string, [type: string, ...tags: string[]]> = {
  "Mira Voss": ["person", "billing"],
  "Tomas Reyes": ["person", "billing"],
  "Oskar Lind": ["person", "platform"],
  "Priya Nair": ["person", "platform"],
  "Ines Duarte": ["person", "design"],
  "Sigrid Aune": ["person", "customer"],
  "M. Voss": ["person"],
  Brightloom: ["company"],
  Fjordway: ["company", "customer"],
  "Island Hopper": ["company", "customer"],
  "Billing Service": ["service", "billing"],
  "billing-service": ["service"],
  "Booking API": ["service", "platform"],
  Harbour: ["service", "design"],
  PostgreSQL: ["tool", "platform"],
  "Sprint 14": ["event"],
  "Sprint 15": ["event"],
  "Double charges": ["event", "billing"],
  Porto: ["place"],
  Graz: ["place"],
  Bergen: ["place"],
  Lisbon: ["place"],
};

function note(about: string, text: string | undefined, quote?: string): object {
  const [type, ...tags] = ENTITIES[about] ?? [];
  return { about, type, tags, ...(text && { text }), ...(quote && { quote }) };
}

function link(about: string, relation: string, to: string, rest: object = {}): object {
  return { ...note(about, undefined), relation, to, toType: ENTITIES[to]?.[0] ?? "thing", ...rest };
}

/** Some months in the memory of a small team, ending just before `now`. */
export function story(now: number): Scene[] {
  const ago = (days: number): number => now - Math.round(days * DAY);
  const day = (days: number): string => new Date(ago(days)).toISOString().slice(0, 10);
  const since = (days: number): object => ({ validFrom: day(days).slice(0, 7) });
  const scene = (days: number, writer: Scene["writer"], act: Scene["act"]): Scene => ({ at: ago(days), writer, act });
  const toKeep: string[] = [];
  const toPin: string[] = [];
  const toReject: string[] = [];

  const { curriculum, practice } = course(ago);

  return [
    scene(91, OWNER, (call) => call("curriculum", curriculum)),

    scene(90, EDITOR, async (call) => {
      await call("ingest", { ...handbook, date: day(90) });
      const rules = [
        note("Brightloom", "Never deploys on Fridays", "We never deploy on Fridays"),
        note("Billing Service", "Card numbers are never written to logs", "Card numbers are never written to logs"),
      ];
      const basics = [
        note(
          "Brightloom",
          "Makes booking software for small ferry operators",
          "makes booking software for small ferry operators",
        ),
        note("Mira Voss", "Leads the billing team", "Mira Voss leads the billing team"),
        note("Oskar Lind", "Leads the platform team", "Oskar Lind leads the platform team"),
        note(
          "Billing Service",
          "Refunds over 500 euros need a second approval",
          "Refunds over 500 euros need a second approval",
        ),
        note("PostgreSQL", "Backups are encrypted", "Backups are encrypted"),
        link("Ines Duarte", "designs", "Harbour", { quote: "Ines Duarte designs everything that a passenger sees" }),
        link("Billing Service", "stores_data_in", "PostgreSQL", { quote: "It stores its data in PostgreSQL" }),
        link("Booking API", "calls", "Billing Service", { quote: "calls the Billing Service for every payment" }),
        link("Harbour", "calls", "Booking API", { quote: "talks only to the Booking API" }),
      ];
      toPin.push(...(await call("remember", { source: handbook.source, facts: rules })));
      toKeep.push(...(await call("remember", { source: handbook.source, facts: basics })));
      const people = [
        link("Mira Voss", "works_at", "Brightloom", since(1700)),
        link("Oskar Lind", "works_at", "Brightloom", since(1500)),
        link("Ines Duarte", "works_at", "Brightloom", since(900)),
        link("Tomas Reyes", "works_at", "Fjordway", { ...since(1800), validUntil: day(600).slice(0, 7) }),
        link("Tomas Reyes", "works_at", "Brightloom", since(600)),
        link("Priya Nair", "works_at", "Brightloom", since(250)),
        link("Mira Voss", "lives_in", "Porto", since(2000)),
        link("Mira Voss", "lives_in", "Graz", since(1000)),
        link("Mira Voss", "lives_in", "Porto", since(200)),
        link("Tomas Reyes", "lives_in", "Bergen", since(1800)),
        link("Tomas Reyes", "lives_in", "Porto", since(570)),
        link("Mira Voss", "mentors", "Tomas Reyes", since(570)),
        link("Mira Voss", "owns", "Billing Service", since(1400)),
        link("Oskar Lind", "owns", "Booking API", since(1400)),
        link("Fjordway", "customer_of", "Brightloom", since(1100)),
        link("Fjordway", "based_in", "Bergen"),
        link("Island Hopper", "customer_of", "Brightloom", since(400)),
      ];
      toKeep.push(...(await call("remember", { facts: people })));
      toPin.push(...(await call("remember", { facts: [link("Oskar Lind", "lives_in", "Graz", since(1500))] })));
    }),

    scene(55, PAIR, async (call) => {
      await call("ingest", { ...incident, date: day(55) });
      const facts = [
        note(
          "Double charges",
          "112 passengers were charged twice when timed-out payments were retried",
          "112 passengers were charged twice",
        ),
        link("Double charges", "affected", "Island Hopper", {
          validFrom: day(56),
          quote: "Island Hopper was hit hardest",
        }),
        link("Priya Nair", "resolved", "Double charges", { validFrom: day(56), quote: "Priya Nair found the cause" }),
        note(
          "Billing Service",
          "Every payment carries an idempotency key",
          "Every payment now carries an idempotency key",
        ),
        note("Island Hopper", "Wants a monthly reliability report", "has asked for a monthly reliability report"),
      ];
      toKeep.push(...(await call("remember", { source: incident.source, facts })));
      const [scratch] = await call("remember", {
        facts: [
          note("Scratch branch", "Holds a retry experiment"),
          note("Priya Nair", "Is debugging the retry tests today"),
        ],
      });
      await call("forget", { ids: [scratch] });
    }),

    scene(50, OWNER, async (call) => {
      await call("keep", { ids: toKeep });
      await call("pin", { ids: toPin });
    }),

    scene(5, EDITOR, async (call) => {
      await call("ingest", { ...planning, date: day(5) });
      const facts = [
        note("Sprint 14", "Shipped group bookings", "Sprint 14 shipped group bookings"),
        note(
          "Sprint 15",
          "The goal is partial refunds, which Fjordway asked for",
          "the goal is partial refunds, because Fjordway keeps asking for them",
        ),
        link("Tomas Reyes", "works_on", "Sprint 15", { validFrom: day(5), quote: "I can take partial refunds" }),
        note(
          "Booking API",
          "Its queue stays on PostgreSQL, as one database is enough to look after",
          "we are staying on PostgreSQL for the queue",
        ),
        note(
          "Harbour",
          "Passengers miss the vehicle option on small phones",
          "passengers missed the vehicle option on small phones",
        ),
        note("Mira Voss", "Prefers written summaries to calls", "please send me summaries in writing"),
      ];
      await call("remember", { source: planning.source, facts });
      await call("remember", { facts: [link("Sprint 15", "follows", "Sprint 14")] });
    }),

    scene(2, PAIR, (call) =>
      call("remember", {
        facts: [
          note("billing-service", "Its tests need a local PostgreSQL"),
          note("M. Voss", "Reviews every change to invoices"),
          note("PostgreSQL", "Backups are not encrypted"),
          note("Oskar Lind", "Oskar leads the platform team."),
        ],
      }),
    ),

    scene(0.5, EDITOR, async (call) => {
      for (const input of practice) await call("practice", input);
    }),

    scene(0.2, BOT, async (call) => {
      await call("ingest", { ...chat, date: day(0.2) });
      const joke = note(
        "Oskar Lind",
        "Plans to quit and become a lighthouse keeper",
        "I will quit and become a lighthouse keeper",
      );
      toReject.push(...(await call("remember", { source: chat.source, facts: [joke] })));
      const facts = [
        note("Fjordway", "Will double its order next year", "we will double our order"),
        note("Priya Nair", "Runs the on-call rota", "I am taking over the on-call rota from Oskar"),
        note("Ines Duarte", "Is learning Norwegian", "I am learning Norwegian for the Fjordway visit"),
        note("Fjordway", "Renewed for two years", "Fjordway renewed for two years"),
        link("Sigrid Aune", "works_at", "Fjordway", { quote: "Their contact is Sigrid Aune now" }),
        note("Sigrid Aune", "Prefers a phone call to email", "Sigrid prefers a phone call to email"),
        // This would end a pinned fact, so it waits as a proposal.
        link("Oskar Lind", "lives_in", "Lisbon", { validFrom: day(0.2), quote: "I might be in Lisbon by summer" }),
      ];
      await call("remember", { source: chat.source, facts });
    }),

    scene(0.05, OWNER, (call) => call("reject", { ids: toReject, reason: "That was a joke" })),
  ];
}
