import { lookup } from "node:dns";
import { BlockList, type LookupFunction } from "node:net";

// 100.64.0.0/10 is where VPNs such as Tailscale put their machines.
const SUBNETS = [
  "127.0.0.0/8",
  "10.0.0.0/8",
  "172.16.0.0/12",
  "192.168.0.0/16",
  "100.64.0.0/10",
  "::1/128",
  "fc00::/7",
];

/** Not by `isIPv6`, whose pattern takes 4 ms of a hook's time to compile. */
const familyOf = (address: string): "ipv4" | "ipv6" => (address.includes(":") ? "ipv6" : "ipv4");

const networks = new BlockList();
for (const [address = "", bits] of SUBNETS.map((subnet) => subnet.split("/")))
  networks.addSubnet(address, Number(bits), familyOf(address));

export const isPrivate = (address: string): boolean => networks.check(address, familyOf(address));

/** Gives only a name's private addresses, so that the one that was checked is the one that is connected to. */
export function privateLookup(refuse: () => Error): LookupFunction {
  return (name, options, done) =>
    lookup(name, { ...options, all: true }, (error, found) => {
      const addresses = found?.filter(({ address }) => isPrivate(address)) ?? [];
      const [first] = addresses;
      if (!first) done(error ?? refuse(), []);
      else if (options.all) done(null, addresses);
      else done(null, first.address, first.family);
    });
}
