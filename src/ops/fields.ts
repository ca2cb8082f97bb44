import { z } from "zod";

export const dryRunField = z.boolean().optional().describe("Only report what would happen");

export const asOfField = z.string().optional().describe("ISO date: what was true then, instead of now");

export const sinceField = z.string().optional().describe("ISO time, or a span back such as 30m, 2h or 7d");
