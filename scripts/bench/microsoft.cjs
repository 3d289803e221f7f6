// Lets Microsoft's server run offline. It loads a native vault module that its
// install script would download, and has its host built in.
const Module = require("node:module");
const load = Module._load;
const orgUrl = process.env.ORG_URL;

Module._load = function (request, ...rest) {
  return request.endsWith("keytar.node") ? {} : load.call(this, request, ...rest);
};

if (orgUrl) {
  const api = Module.createRequire(process.argv[1])("azure-devops-node-api");
  api.WebApi = class extends api.WebApi {
    constructor(_, ...rest) {
      super(orgUrl, ...rest);
    }
  };
}
