//! A Spark Connect session that lasts for one statement. Dropping it stops whatever Spark is still running.

use std::time::Duration;

use anabranch_lake::{Warehouse, from_batches};
use anabranch_model::{Error, OrBug, Result};
use arrow::ipc::reader::StreamReader;
use futures::{StreamExt, TryStreamExt, stream};
use tonic::client::Grpc;
use tonic::codegen::http::uri::PathAndQuery;
use tonic::metadata::AsciiMetadataValue;
use tonic::transport::{Channel, ClientTlsConfig, Endpoint};
use tonic::{Code, Request, Status, Streaming};
use tonic_prost::ProstCodec;

use super::protocol::*;
use crate::RowStream;

const DEFAULT_PORT: u16 = 15002;
const MAX_MESSAGE_BYTES: usize = 256 << 20;
const TIMEOUT: Duration = Duration::from_secs(5);

pub(super) struct SparkSession(Link);

#[derive(Clone)]
struct Link {
    catalog: Warehouse,
    channel: Channel,
    authorization: Option<AsciiMetadataValue>,
    id: String,
    user: Text,
}

impl SparkSession {
    pub async fn open(catalog: &Warehouse, user: &str) -> Result<Self> {
        let options = catalog.options().await?;
        let uri = options.get("spark.connect.uri").ok_or_else(|| {
            Error::invalid(format!("Connection '{}' names no Spark.", catalog.name()))
                .hint("Give it a spark.connect.uri.")
        })?;
        let malformed =
            || Error::invalid(format!("'{uri}' is not a Spark Connect address.")).hint("Write sc://host:15002.");
        let url = url::Url::parse(uri).ok().filter(|url| url.scheme() == "sc").ok_or_else(malformed)?;
        let (host, token) = (url.host_str().ok_or_else(malformed)?, options.get("spark.connect.token"));
        // A token never leaves this computer unencrypted.
        let is_loopback = ["localhost", "127.0.0.1", "[::1]"].contains(&host);
        let is_encrypted =
            url.path().split(';').any(|setting| setting == "use_ssl=true") || token.is_some() && !is_loopback;
        let address =
            format!("{}://{host}:{}", if is_encrypted { "https" } else { "http" }, url.port().unwrap_or(DEFAULT_PORT));
        let mut endpoint = Endpoint::from_shared(address).map_err(|_| malformed())?.connect_timeout(TIMEOUT);
        let unreachable = |error: tonic::transport::Error| {
            let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
            Error::storage(format!("Spark at {uri} is unreachable: {}", causes.last().unwrap_or(&error)))
        };
        if is_encrypted {
            endpoint = endpoint.tls_config(ClientTlsConfig::new().with_native_roots()).map_err(unreachable)?;
        }
        let authorization = token.map(|token| format!("Bearer {}", token.trim()).parse()).transpose();
        Ok(Self(Link {
            catalog: catalog.clone(),
            channel: endpoint.tcp_keepalive(Some(Duration::from_secs(60))).connect().await.map_err(unreachable)?,
            authorization: authorization
                .map_err(|_| Error::invalid("spark.connect.token has a character that no token can."))?,
            id: uuid::Uuid::new_v4().to_string(),
            user: Text { text: user.to_owned() },
        }))
    }

    pub async fn command(&self, sql: &str) -> Result<()> {
        let command = Some(Command { sql: Some(Text { text: sql.to_owned() }) });
        let mut replies = self.execute(Plan { command, relation: None }).await?;
        while replies.message().await.map_err(explain)?.is_some() {}
        Ok(())
    }

    pub async fn query(self, sql: &str) -> Result<RowStream> {
        let relation = Some(Relation { sql: Some(Text { text: sql.to_owned() }) });
        let replies = self.execute(Plan { relation, command: None }).await?.map_err(explain);
        let mut chunks = replies.try_filter_map(async |reply| reply.rows.map(decode).transpose()).boxed();
        // Even with no rows there is a first chunk, for the schema.
        let first = chunks.try_next().await?.ok_or_else(|| Error::storage("Spark ended the query with no result."))?;
        let rest = chunks.map_ok(move |chunk| {
            let _lasts_until_the_end = &self;
            chunk.batches
        });
        Ok(RowStream {
            schema: first.schema,
            batches: stream::iter([Ok(first.batches)]).chain(rest).try_flatten().boxed(),
        })
    }

    async fn execute(&self, plan: Plan) -> Result<Streaming<Reply>> {
        let link = &self.0;
        let request =
            link.request(Execute { session_id: link.id.clone(), user: Some(link.user.clone()), plan: Some(plan) });
        let path = PathAndQuery::from_static("/spark.connect.SparkConnectService/ExecutePlan");
        Ok(link
            .ready()
            .await?
            .server_streaming(request, path, ProstCodec::default())
            .await
            .map_err(explain)?
            .into_inner())
    }
}

impl Link {
    async fn ready(&self) -> Result<Grpc<Channel>> {
        let mut client = Grpc::new(self.channel.clone()).max_decoding_message_size(MAX_MESSAGE_BYTES);
        client.ready().await.map_err(|cause| Error::storage(format!("The connection to Spark was lost: {cause}")))?;
        Ok(client)
    }

    fn request<T>(&self, message: T) -> Request<T> {
        let mut request = Request::new(message);
        self.authorization.iter().for_each(|value| _ = request.metadata_mut().insert("authorization", value.clone()));
        request
    }

    async fn end(self) -> Result<()> {
        let steps = [
            ("/spark.connect.SparkConnectService/Interrupt", INTERRUPT_ALL),
            ("/spark.connect.SparkConnectService/ReleaseSession", 0),
        ];
        for (path, interrupt) in steps {
            let request = self.request(End { session_id: self.id.clone(), user: Some(self.user.clone()), interrupt });
            let codec = ProstCodec::<End, ()>::default();
            self.ready().await?.unary(request, PathAndQuery::from_static(path), codec).await.map_err(explain)?;
        }
        Ok(())
    }
}

impl Drop for SparkSession {
    fn drop(&mut self) {
        let (link, running) = (self.0.clone(), self.0.catalog.in_background());
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn(async move {
                // A session that cannot be ended lapses by itself.
                _ = tokio::time::timeout(TIMEOUT, link.end()).await;
                drop(running);
            });
        }
    }
}

fn decode(chunk: ArrowBatch) -> Result<RowStream> {
    let reader = StreamReader::try_new(chunk.data.as_slice(), None).or_bug()?;
    Ok(RowStream { schema: reader.schema(), batches: from_batches(reader.collect::<Result<_, _>>().or_bug()?) })
}

fn explain(status: Status) -> Error {
    match status.code() {
        Code::Unauthenticated | Code::PermissionDenied => {
            Error::refused("Spark rejects the token: it is wrong or missing.")
        }
        Code::Unavailable => Error::storage(format!("Spark is unreachable: {}", status.message())),
        // After the first line comes Spark's plan.
        _ => Error::invalid(format!("Spark: {}", status.message().trim().lines().next().unwrap_or_default())),
    }
}
