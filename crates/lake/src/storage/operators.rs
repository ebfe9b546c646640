//! Which store a path is on, and how each is reached. Only the credentials that the options name are used.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use anabranch_model::{Error, Options, Result};
use base64::Engine;
use futures::future::BoxFuture;
use opendal::{HttpTransporter, OperationContext, Operator};
use opendal_http_transport_reqwest::ReqwestTransport;
use opendal_layer_retry::RetryLayer;
use opendal_layer_timeout::TimeoutLayer;
use tokio::sync::Mutex;

use super::disk::Disk;
use super::hdfs::Hdfs;
use super::objects::Objects;
use super::store::{Outcome, Store, cause_of};
use crate::connection::{is_set, option};

const RENEW_AHEAD_MILLIS: i64 = 60 * 60 * 1000;

/// Fetches temporary credentials, and says when they expire.
pub(crate) type Renewal = Box<dyn Fn() -> BoxFuture<'static, Result<(Options, i64)>> + Send + Sync>;

pub(super) struct Stores {
    renewal: Option<Renewal>,
    open: Mutex<Open>,
}

struct Open {
    options: Options,
    renew_at_millis: i64,
    by_root: HashMap<String, Arc<dyn Store>>,
}

impl Stores {
    pub fn new(options: Options, renewal: Option<Renewal>) -> Self {
        Self { renewal, open: Mutex::new(Open { options, renew_at_millis: 0, by_root: HashMap::new() }) }
    }

    pub async fn locate(&self, path: &str) -> Result<(Arc<dyn Store>, String)> {
        let ((root, key), now) = (split(path)?, chrono::Utc::now().timestamp_millis());
        let mut open = self.open.lock().await;
        if let Some(renew) = self.renewal.as_ref().filter(|_| now >= open.renew_at_millis) {
            let (credentials, expires) = renew().await?;
            open.options.extend(credentials);
            open.renew_at_millis = expires - (expires.saturating_sub(now) / 2).min(RENEW_AHEAD_MILLIS);
            open.by_root.clear();
        }
        if !open.by_root.contains_key(root) {
            let unusable = |cause: String| Error::invalid(format!("Cannot open {root}: {cause}"));
            let store = connect(root, &open.options).map_err(|failure| unusable(cause_of(&*failure)))?;
            open.by_root.insert(root.to_owned(), store);
        }
        Ok((open.by_root[root].clone(), key.to_owned()))
    }
}

/// A bucket, a name node or a drive; and the rest of the path.
pub(super) fn split(path: &str) -> Result<(&str, &str)> {
    if let Some((scheme, rest)) = path.split_once("://").filter(|_| !super::is_local(path)) {
        let (authority, key) = rest.split_once('/').unwrap_or((rest, ""));
        return Ok((&path[..scheme.len() + 3 + authority.len()], key));
    }
    let local = super::without_file_scheme(path);
    let root = Path::new(local).ancestors().last().and_then(Path::to_str).filter(|root| !root.is_empty());
    let root = root.ok_or_else(|| Error::invalid(format!("{path} is not an absolute path.")))?;
    Ok((root, local[root.len()..].trim_start_matches('/')))
}

pub(crate) fn http_client() -> Result<reqwest::Client> {
    static CLIENT: LazyLock<reqwest::Result<reqwest::Client>> =
        LazyLock::new(|| reqwest::Client::builder().connect_timeout(Duration::from_secs(5)).build());
    CLIENT.as_ref().cloned().map_err(|cause| Error::storage(format!("Cannot use the network: {}", cause_of(cause))))
}

pub(super) fn patient(operator: Operator) -> Operator {
    let timeouts = TimeoutLayer::new().with_timeout(Duration::from_secs(30)).with_io_timeout(Duration::from_secs(60));
    operator.layer(timeouts).layer(RetryLayer::new().with_jitter().with_min_delay(Duration::from_millis(200)))
}

fn connect(root: &str, options: &Options) -> Outcome<Arc<dyn Store>> {
    let Some((scheme, authority)) = root.split_once("://") else { return Ok(Arc::new(Disk::new(root)?)) };
    let operator = match scheme {
        "hdfs" => return Ok(Arc::new(Hdfs::new(authority, options)?)),
        "s3" | "s3a" => s3(authority, options)?,
        "oss" => oss(authority, options)?,
        "gs" => gcs(authority, options)?,
        "abfs" | "abfss" | "wasbs" => azure(authority, options)?,
        _ => return Err("the stores that Anabranch knows are s3, hdfs, oss, gs and abfss.".into()),
    };
    let transport = HttpTransporter::new(ReqwestTransport::new(http_client()?));
    let operator = operator.with_context(OperationContext::new().with_http_transport(transport));
    let is_locked = option(options, "metastore") == Some("hive") && option(options, "lock.enabled") != Some("false");
    Ok(Arc::new(Objects::new(patient(operator), is_locked)))
}

fn s3(bucket: &str, options: &Options) -> Outcome<Operator> {
    let get = |key| option(options, key);
    let mut service = opendal_service_s3::S3::default()
        .bucket(bucket)
        .region(get("s3.region").unwrap_or("us-east-1"))
        .endpoint(get("s3.endpoint").unwrap_or_default());
    // A bucket cannot go in front of an IP address, and the store's certificate does not cover one with a dot.
    let is_address =
        get("s3.endpoint").and_then(|text| reqwest::Url::parse(text).ok()).is_some_and(|url| url.domain().is_none());
    if !is_set(options, "s3.path.style.access") && !is_address && !bucket.contains('.') {
        service = service.enable_virtual_host_style();
    }
    let service = match (get("s3.access-key"), get("s3.secret-key"), get("s3.profile")) {
        (Some(key), Some(secret), _) => service
            .access_key_id(key)
            .secret_access_key(secret)
            .session_token(get("s3.session-token").unwrap_or_default())
            .disable_config_load()
            .disable_ec2_metadata(),
        (Some(_), None, _) | (None, Some(_), _) => return Err("give both s3.access-key and s3.secret-key.".into()),
        (_, _, Some(profile)) => service.credential_provider_chain(
            reqsign_core::ProvideCredentialChain::new()
                .push(reqsign_aws_v4::ProfileCredentialProvider::new().with_profile(profile))
                .push(reqsign_aws_v4::SSOCredentialProvider::new().with_profile(profile)),
        ),
        _ if is_set(options, "s3.ambient-credentials") => service,
        _ => service.disable_config_load().disable_ec2_metadata().skip_signature(),
    };
    Ok(Operator::new(service)?)
}

fn oss(bucket: &str, options: &Options) -> Outcome<Operator> {
    let get = |key| option(options, key);
    let service = opendal_service_oss::Oss::default()
        .bucket(bucket)
        .endpoint(get("dlf.oss-endpoint").or(get("fs.oss.endpoint")).ok_or("give fs.oss.endpoint.")?);
    Ok(Operator::new(match (get("fs.oss.accessKeyId"), get("fs.oss.accessKeySecret")) {
        (Some(key), Some(secret)) => service
            .access_key_id(key)
            .access_key_secret(secret)
            .security_token(get("fs.oss.securityToken").unwrap_or_default()),
        (None, None) => service.skip_signature(),
        _ => return Err("give both fs.oss.accessKeyId and fs.oss.accessKeySecret.".into()),
    })?)
}

fn gcs(bucket: &str, options: &Options) -> Outcome<Operator> {
    let service = opendal_service_gcs::Gcs::default().bucket(bucket).disable_config_load().disable_vm_metadata();
    Ok(Operator::new(match option(options, "gcs.credential") {
        Some(json) => service.credential(&base64::engine::general_purpose::STANDARD.encode(json)),
        None => service.skip_signature(),
    })?)
}

fn azure(authority: &str, options: &Options) -> Outcome<Operator> {
    let (container, host) =
        authority.split_once('@').ok_or("write it as abfss://container@account.dfs.core.windows.net.")?;
    let service = opendal_service_azblob::Azblob::default()
        .container(container)
        .account_name(host.split('.').next().unwrap_or_default())
        .endpoint(&format!("https://{}", host.replacen(".dfs.", ".blob.", 1)));
    Ok(Operator::new(match (option(options, "azure.account-key"), option(options, "azure.sas-token")) {
        (Some(key), _) => service.account_key(key),
        (_, Some(token)) => service.sas_token(token.trim_start_matches('?')),
        _ => service.skip_signature(),
    })?)
}
