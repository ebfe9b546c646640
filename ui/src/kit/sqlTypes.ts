// The column types that forms suggest. Any other can be typed.

export const COMMON_TYPES = ["STRING", "INT", "BIGINT", "DOUBLE", "DECIMAL(18, 2)", "BOOLEAN", "DATE", "TIMESTAMP"];
