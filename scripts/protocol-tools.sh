#!/usr/bin/env bash
# Installs what test/surfaces/http/conformance.test.ts runs into .cache/protocol-tools. Needs micromamba.
# The MCP conformance suite needs Node 22, and Schemathesis needs Python.
set -euo pipefail
prefix="$(cd "$(dirname "$0")/.." && pwd)/.cache/protocol-tools"
[ "$prefix/installed" -nt "$0" ] && exit

rm -rf "$prefix"
micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge nodejs=22 python=3.12 pip
export PATH="$prefix/bin:$PATH"
npm install --global --prefix "$prefix" --ignore-scripts @modelcontextprotocol/conformance@0.1.16
pip install --quiet --root-user-action ignore schemathesis==4.32.5 openapi-spec-validator==0.9.0
touch "$prefix/installed"
