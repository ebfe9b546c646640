//! Requests to a REST catalog: signed, timed, paged, and sent again only where that is safe.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anabranch_model::{Error, ErrorKind, Options, Result, SECRET_OPTIONS};
use paimon::api::RESTUtil;
use paimon::api::auth::{AuthProviderFactory, RESTAuthFunction, RESTAuthParameter};
use reqwest::{Method, StatusCode};
use serde_json::Value;

use crate::Explain;
use crate::connection::option;
use crate::storage::{cause_of, http_client};

const TIMEOUT: Duration = Duration::from_secs(60);
const ATTEMPTS: u32 = 4;

#[derive(Clone)]
pub(super) struct Client {
    uri: String,
    /// Starts every path.
    prefix: String,
    authentication: Option<Arc<RESTAuthFunction>>,
    secrets: Vec<String>,
}

impl Client {
    /// Also returns the options, with the server's defaults under them and its overrides on top.
    pub async fn connect(warehouse: &str, options: &Options) -> Result<(Self, Options)> {
        let query = [("warehouse", warehouse)];
        let query = &query[..usize::from(!warehouse.is_empty())];
        let config = Self::new(options, options)?.send(Method::GET, &["config"], query, None).await?;
        let merged: Options = strings(&config["defaults"])
            .into_iter()
            .chain(options.clone())
            .chain(strings(&config["overrides"]))
            .collect();
        Ok((Self::new(options, &merged)?, merged))
    }

    /// The address and the credentials are the user's alone: a server cannot redirect or choose them.
    fn new(own: &Options, merged: &Options) -> Result<Self> {
        let mut credentials = own.clone();
        if option(own, "token").is_some() {
            credentials.entry("token.provider".to_owned()).or_insert("bear".to_owned());
        }
        let headers =
            merged.iter().filter_map(|(key, value)| Some((key.strip_prefix("header.")?.to_owned(), value.clone())));
        let authentication = match option(&credentials, "token.provider") {
            Some(_) => {
                let settings = paimon::Options::from_map(credentials.into_iter().collect());
                let provider = AuthProviderFactory::create_auth_provider(&settings).explain()?;
                Some(Arc::new(RESTAuthFunction::new(headers.collect(), provider)))
            }
            None => None,
        };
        let uri = option(own, "uri").unwrap_or_default().trim_end_matches('/');
        Ok(Self {
            uri: if uri.contains("://") { uri.to_owned() } else { format!("https://{uri}") },
            prefix: option(merged, "prefix")
                .map_or("/v1".to_owned(), |prefix| format!("/v1/{}", RESTUtil::encode_string(prefix))),
            authentication,
            secrets: SECRET_OPTIONS.iter().filter_map(|key| option(own, key)).map(String::from).collect(),
        })
    }

    pub async fn get(&self, path: &[&str]) -> Result<Value> {
        self.send(Method::GET, path, &[], None).await
    }

    pub async fn post(&self, path: &[&str], body: Value) -> Result<Value> {
        self.send(Method::POST, path, &[], Some(body.to_string())).await
    }

    pub async fn delete(&self, path: &[&str]) -> Result<()> {
        self.send(Method::DELETE, path, &[], None).await.map(drop)
    }

    /// The names in `field` of every page.
    pub async fn list(&self, path: &[&str], field: &str) -> Result<Vec<String>> {
        let (mut names, mut page) = (Vec::new(), self.get(path).await?);
        loop {
            let listed = page[field].as_array().map_or(&[][..], Vec::as_slice);
            names.extend(listed.iter().filter_map(Value::as_str).map(String::from));
            match page["nextPageToken"].as_str().filter(|token| !token.is_empty() && !listed.is_empty()) {
                Some(token) => page = self.send(Method::GET, path, &[("pageToken", token)], None).await?,
                None => return Ok(names),
            }
        }
    }

    async fn send(&self, method: Method, path: &[&str], query: &[(&str, &str)], body: Option<String>) -> Result<Value> {
        let path =
            path.iter().fold(self.prefix.clone(), |path, part| format!("{path}/{}", RESTUtil::encode_string(part)));
        let mut attempt = 1;
        loop {
            let outcome = self.send_once(&method, &path, query, &body).await?;
            let can_repeat = match &outcome {
                Ok((status, _)) => {
                    *status == StatusCode::TOO_MANY_REQUESTS || method == Method::GET && status.is_server_error()
                }
                Err(error) => error.is_connect() || method == Method::GET && !error.is_timeout(),
            };
            if !can_repeat || attempt == ATTEMPTS {
                return self.interpret(outcome);
            }
            tokio::time::sleep(Duration::from_millis(100 << attempt).mul_f64(0.5 + fastrand::f64())).await;
            attempt += 1;
        }
    }

    async fn send_once(
        &self,
        method: &Method,
        path: &str,
        query: &[(&str, &str)],
        body: &Option<String>,
    ) -> Result<reqwest::Result<(StatusCode, String)>> {
        let parameters = query.iter().map(|(key, value)| (key.to_string(), value.to_string())).collect();
        let mut headers = match &self.authentication {
            Some(sign) => {
                sign.apply(&RESTAuthParameter::new(method.as_str(), path, body.clone(), parameters)).await.explain()?
            }
            None => HashMap::new(),
        };
        let mut request =
            http_client()?.request(method.clone(), format!("{}{path}", self.uri)).query(query).timeout(TIMEOUT);
        if let Some(body) = body {
            headers.entry("Content-Type".to_owned()).or_insert("application/json".to_owned());
            request = request.body(body.clone());
        }
        let request = headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        Ok(match request.send().await {
            Ok(reply) => {
                let status = reply.status();
                reply.text().await.map(|text| (status, text))
            }
            Err(error) => Err(error),
        })
    }

    fn interpret(&self, outcome: reqwest::Result<(StatusCode, String)>) -> Result<Value> {
        let failure = |kind, what: &str| Error::new(kind, format!("The REST catalog at {} {what}", self.uri));
        let (status, text) =
            outcome.map_err(|error| failure(ErrorKind::Storage, &format!("did not answer: {}", cause_of(&error))))?;
        let json = serde_json::from_str::<Value>(&text);
        if status.is_success() {
            let garbled = |_| failure(ErrorKind::Storage, "answered with something other than JSON.");
            return if text.is_empty() { Ok(Value::Null) } else { json.map_err(garbled) };
        }
        let said = json.ok().and_then(|json| Some(json["message"].as_str()?.lines().next()?.to_owned()));
        let said =
            self.secrets.iter().fold(said.unwrap_or(status.to_string()), |said, secret| said.replace(secret, "…"));
        Err(match status {
            StatusCode::UNAUTHORIZED => failure(ErrorKind::Refused, "rejects these credentials: wrong key or token."),
            StatusCode::FORBIDDEN => failure(ErrorKind::Refused, &format!("gives no permission: {said}")),
            StatusCode::NOT_FOUND => failure(ErrorKind::NotFound, &format!("says: {said}")),
            StatusCode::CONFLICT => failure(ErrorKind::AlreadyExists, &format!("says: {said}")),
            StatusCode::NOT_IMPLEMENTED => failure(ErrorKind::Unsupported, &format!("says: {said}")),
            _ if status.is_client_error() => failure(ErrorKind::Invalid, &format!("refused: {said}")),
            _ => failure(ErrorKind::Storage, &format!("failed: {said}")),
        })
    }
}

pub(super) fn strings(object: &Value) -> Options {
    let members = object.as_object().into_iter().flatten();
    members.filter_map(|(key, value)| Some((key.clone(), value.as_str()?.to_owned()))).collect()
}

/// Nothing, in place of an error of this kind.
pub(super) fn unless<T>(kind: ErrorKind, outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.kind == kind => Ok(None),
        other => other.map(Some),
    }
}
