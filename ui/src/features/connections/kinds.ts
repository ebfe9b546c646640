// The kinds of catalog and storage, and the options that a form asks for in each.
import { Cloud, Globe, HardDrive, Hexagon, Server, type LucideIcon } from "lucide-react";
import type { Connection } from "../../backend/model";

export interface Field {
  /** Paimon's name for the option. */
  option: string;
  label: string;
  placeholder?: string;
  help?: string;
  isSecret?: boolean;
  isOptional?: boolean;
  /** A checkbox, for an option that is "true" or absent. */
  isFlag?: boolean;
  isWide?: boolean;
  /** The URL schemes that it may start with. */
  schemes?: string[];
}

/** One way to sign in. */
export interface Method {
  label: string;
  fields: Field[];
  /** Options that the choice itself sets. */
  sets?: Record<string, string>;
  help?: string;
}

/** The options of one server or store. */
export interface Section {
  fields: Field[];
  /** A new connection starts with the first. */
  methods: Method[];
}

export interface KindInfo extends Section {
  label: string;
  icon: LucideIcon;
  location: Omit<Field, "option">;
  /** The `metastore` option. A kind without one is a storage too. */
  metastore?: string;
}

const WEB = ["https", "http"];
const NO_SIGN_IN: Method = { label: "None (anonymous)", fields: [] };

function secret(option: string, label: string, more: Partial<Field> = {}): Field {
  return { option, label, isSecret: true, ...more };
}

function warehouseAt(placeholder: string, ...otherSchemes: string[]): KindInfo["location"] {
  return { label: "Warehouse URL", placeholder, schemes: [placeholder.split(":")[0]!, ...otherSchemes] };
}

export type Kind = "folder" | "s3" | "oss" | "gcs" | "azure" | "hdfs" | "rest" | "hive";

export const KINDS: Record<Kind, KindInfo> = {
  folder: { label: "Local folder", icon: HardDrive, location: { label: "Folder" }, fields: [], methods: [] },
  s3: {
    label: "S3 or compatible",
    icon: Cloud,
    location: warehouseAt("s3://bucket/path", "s3a"),
    fields: [
      { option: "s3.endpoint", label: "Endpoint", placeholder: "Empty for AWS", isOptional: true, schemes: WEB },
      { option: "s3.region", label: "Region", placeholder: "eu-west-1", isOptional: true },
      { option: "s3.path.style.access", label: "Path-style addresses, as MinIO needs", isFlag: true, isWide: true },
    ],
    methods: [
      {
        label: "Access key",
        fields: [
          { option: "s3.access-key", label: "Access key ID" },
          secret("s3.secret-key", "Secret access key"),
          secret("s3.session-token", "Session token", { isOptional: true, isWide: true }),
        ],
      },
      { label: "AWS profile", fields: [{ option: "s3.profile", label: "Profile", placeholder: "default" }] },
      {
        label: "This computer’s AWS credentials",
        fields: [],
        sets: { "s3.ambient-credentials": "true" },
        help: "Looks for credentials as AWS’s own tools do, such as in environment variables.",
      },
      NO_SIGN_IN,
    ],
  },
  oss: {
    label: "Alibaba OSS",
    icon: Cloud,
    location: warehouseAt("oss://bucket/path"),
    fields: [
      { option: "fs.oss.endpoint", label: "Endpoint", placeholder: "oss-cn-hangzhou.aliyuncs.com", isWide: true },
    ],
    methods: [
      {
        label: "Access key",
        fields: [
          { option: "fs.oss.accessKeyId", label: "Access key ID" },
          secret("fs.oss.accessKeySecret", "Access key secret"),
          secret("fs.oss.securityToken", "Security token", { isOptional: true, isWide: true }),
        ],
      },
      NO_SIGN_IN,
    ],
  },
  gcs: {
    label: "Google Cloud Storage",
    icon: Cloud,
    location: warehouseAt("gs://bucket/path"),
    fields: [],
    methods: [
      {
        label: "Service account",
        fields: [secret("gcs.credential", "Service account key", { help: "Paste its JSON file.", isWide: true })],
      },
      NO_SIGN_IN,
    ],
  },
  azure: {
    label: "Azure Data Lake",
    icon: Cloud,
    location: warehouseAt("abfss://container@account.dfs.core.windows.net/path", "abfs"),
    fields: [],
    methods: [
      { label: "Account key", fields: [secret("azure.account-key", "Account key", { isWide: true })] },
      { label: "Shared access signature", fields: [secret("azure.sas-token", "SAS token", { isWide: true })] },
      NO_SIGN_IN,
    ],
  },
  hdfs: { label: "HDFS", icon: Server, location: warehouseAt("hdfs://host:8020/path"), fields: [], methods: [] },
  rest: {
    label: "REST catalog",
    icon: Globe,
    metastore: "rest",
    location: { label: "Warehouse", help: "Its name on the server." },
    fields: [
      { option: "uri", label: "Server", placeholder: "https://catalog.example.com", schemes: WEB, isWide: true },
    ],
    methods: [
      {
        label: "Bearer token",
        sets: { "token.provider": "bear" },
        fields: [secret("token", "Token", { isWide: true })],
      },
      {
        label: "Alibaba DLF",
        sets: { "token.provider": "dlf" },
        fields: [
          { option: "dlf.access-key-id", label: "DLF access key ID" },
          secret("dlf.access-key-secret", "DLF access key secret"),
          { option: "dlf.region", label: "DLF region", placeholder: "cn-hangzhou", isOptional: true },
          secret("dlf.security-token", "DLF security token", { isOptional: true }),
        ],
      },
      NO_SIGN_IN,
    ],
  },
  hive: {
    label: "Hive Metastore",
    icon: Hexagon,
    metastore: "hive",
    location: { label: "Warehouse URL", placeholder: "hdfs://host:8020/path or s3://bucket/path" },
    fields: [
      { option: "uri", label: "Metastore", placeholder: "thrift://host:9083", schemes: ["thrift"], isWide: true },
    ],
    methods: [],
  },
};

export const SPARK_URI = "spark.connect.uri";

export const SPARK: Section = {
  fields: [
    {
      option: SPARK_URI,
      label: "Spark Connect server",
      placeholder: "sc://host:15002",
      help: "For TLS, end it with /;use_ssl=true",
      schemes: ["sc"],
    },
    { option: "spark.connect.catalog", label: "Catalog name in Spark", placeholder: "paimon", isOptional: true },
    secret("spark.connect.token", "Spark token", { isOptional: true, isWide: true }),
  ],
  methods: [],
};

export const ALL_KINDS = Object.keys(KINDS) as Kind[];

export function fieldsOf({ fields, methods }: Section): Field[] {
  return [...fields, ...methods.flatMap((method) => method.fields)];
}

export const SECRET_FIELDS = [...Object.values(KINDS), SPARK].flatMap(fieldsOf).filter(({ isSecret }) => isSecret);

export function hasScheme(url: string, schemes: string[] = []): boolean {
  return schemes.some((scheme) => url.trim().toLowerCase().startsWith(`${scheme}://`));
}

export function storageAt(location: string): Kind {
  return ALL_KINDS.find((kind) => hasScheme(location, KINDS[kind].location.schemes)) ?? "folder";
}

export function kindOf({ location, options }: Connection): Kind {
  const { metastore } = options;
  return ALL_KINDS.find((kind) => metastore && KINDS[kind].metastore === metastore) ?? storageAt(location);
}
