import {
  Client,
  type ClientCapabilities,
  type ClientOptions,
  type Request,
  type RequestOptions,
  type StandardSchemaV1,
} from "@modelcontextprotocol/client";
import { CfWorkerJsonSchemaValidator } from "@modelcontextprotocol/client/validators/cf-worker";
import { SILENT_LOGGER } from "../auth/requests.ts";
import { VERSION } from "../version.ts";

export const CAPABILITIES: ClientCapabilities = {
  roots: {},
  elicitation: { form: {}, url: {} },
  extensions: { "io.modelcontextprotocol/tasks": {} },
};

const AS_IT_IS: StandardSchemaV1 = { "~standard": { version: 1, vendor: "tmcp", validate: (value) => ({ value }) } };

const UNCHECKED_METHODS = [
  ...["tools/call", "tools/list", "prompts/get", "prompts/list"],
  ...["resources/read", "resources/list", "resources/templates/list"],
  ...["tasks/get", "tasks/update", "tasks/cancel", "tasks/result"],
];

/**
 * The SDK's client, taking results as they come. One odd field must not cost the user a whole result or tool list,
 * and building the schemas that would check them is most of the SDK's start-up time.
 */
export class LenientClient extends Client {
  constructor(versionNegotiation?: ClientOptions["versionNegotiation"]) {
    super(
      { name: "tmcp", version: VERSION },
      {
        capabilities: CAPABILITIES,
        versionNegotiation,
        jsonSchemaValidator: new CfWorkerJsonSchemaValidator(),
        logger: SILENT_LOGGER,
      },
    );
    for (const method of UNCHECKED_METHODS) this.acceptResultType(method, "complete");
  }

  override request<Result>(request: Request, schemaOrOptions?: unknown, options?: RequestOptions): Promise<Result> {
    const hasSchema = typeof schemaOrOptions === "object" && schemaOrOptions !== null && "~standard" in schemaOrOptions;
    return super.request(
      request,
      AS_IT_IS,
      hasSchema ? options : (schemaOrOptions as RequestOptions),
    ) as Promise<Result>;
  }
}
