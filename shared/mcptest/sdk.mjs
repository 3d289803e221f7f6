// Takes the steps in the first argument as an MCP client on this process's own
// standard streams, for which the SDK's server-side transport is the one that fits.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";

const steps = JSON.parse(process.argv[1]);
const client = new Client({ name: "tour", version: "1" });
await client.connect(new StdioServerTransport());

// Listing the tools is what turns on the SDK's checking of results.
const unused = new Set((await client.listTools()).tools.map((tool) => tool.name));
for (const { Tool, Args } of steps) {
  const result = await client.callTool({ name: Tool, arguments: Args });
  if (result.isError) throw new Error(`${Tool}: ${result.content[0].text}`);
  unused.delete(Tool);
}
if (unused.size > 0) throw new Error(`not called: ${[...unused]}`);

const failure = await client.callTool({ name: steps[0].Tool, arguments: { noSuchArgument: 1 } });
if (!failure.isError) throw new Error("an unknown argument was accepted");

console.error("tour complete");
process.exit(0);
