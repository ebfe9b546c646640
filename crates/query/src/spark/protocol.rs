//! The few Spark Connect messages that running SQL needs. Tags are from Spark's `base.proto`,
//! `relations.proto` and `commands.proto`; declaring them here saves needing `protoc` to build.

use prost::Message;

#[derive(Clone, Message)]
pub(super) struct Execute {
    #[prost(string, tag = "1")]
    pub session_id: String,
    #[prost(message, optional, tag = "2")]
    pub user: Option<Text>,
    #[prost(message, optional, tag = "3")]
    pub plan: Option<Plan>,
}

/// `InterruptRequest`. `ReleaseSessionRequest` has the same first two fields.
#[derive(Clone, Message)]
pub(super) struct End {
    #[prost(string, tag = "1")]
    pub session_id: String,
    #[prost(message, optional, tag = "2")]
    pub user: Option<Text>,
    #[prost(int32, tag = "4")]
    pub interrupt: i32,
}

pub(super) const INTERRUPT_ALL: i32 = 1;

/// `UserContext`, `SQL` and `SqlCommand` each start with the one string that matters here.
#[derive(Clone, Message)]
pub(super) struct Text {
    #[prost(string, tag = "1")]
    pub text: String,
}

/// One or the other.
#[derive(Clone, Message)]
pub(super) struct Plan {
    #[prost(message, optional, tag = "1")]
    pub relation: Option<Relation>,
    #[prost(message, optional, tag = "2")]
    pub command: Option<Command>,
}

#[derive(Clone, Message)]
pub(super) struct Relation {
    #[prost(message, optional, tag = "10")]
    pub sql: Option<Text>,
}

#[derive(Clone, Message)]
pub(super) struct Command {
    #[prost(message, optional, tag = "5")]
    pub sql: Option<Text>,
}

#[derive(Clone, Message)]
pub(super) struct Reply {
    #[prost(message, optional, tag = "2")]
    pub rows: Option<ArrowBatch>,
}

#[derive(Clone, Message)]
pub(super) struct ArrowBatch {
    /// An Arrow stream, with its schema.
    #[prost(bytes, tag = "2")]
    pub data: Vec<u8>,
}
