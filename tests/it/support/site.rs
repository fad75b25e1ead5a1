//! A web server on loopback. `127.0.0.1` and `localhost` are two sites to a browser.

use std::{
    collections::HashMap,
    convert::Infallible,
    future::pending,
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::{Router, body::Body, extract::Request, response::Response};
use futures::stream;

type Handler = Arc<dyn Fn(&Request) -> Response + Send + Sync>;

#[derive(Default)]
struct State {
    routes: Mutex<HashMap<String, Handler>>,
    requests: Mutex<Vec<String>>,
}

pub struct Site {
    pub port: u16,
    state: Arc<State>,
}

pub fn reply(status: u16, headers: &[(&str, &str)], body: impl Into<Body>) -> Response {
    headers
        .iter()
        .fold(Response::builder().status(status), |response, (name, value)| response.header(*name, *value))
        .body(body.into())
        .unwrap()
}

/// `?late=MS` delays any answer; the paths below are always there.
async fn answer(state: Arc<State>, request: Request) -> Response {
    let uri = request.uri().clone();
    state.requests.lock().unwrap().push(uri.to_string());
    if let Some(ms) = uri.query().and_then(|query| query.strip_prefix("late=")?.parse().ok()) {
        tokio::time::timeout(Duration::from_millis(ms), pending::<()>()).await.ok();
    }
    let html = [("content-type", "text/html")];
    let handler = state.routes.lock().unwrap().get(uri.path()).cloned();
    match (handler, uri.path()) {
        (Some(handler), _) => handler(&request),
        (_, "/hang") => pending().await,
        (_, "/data") => reply(200, &[], "data arrived"),
        (_, "/empty") => reply(204, &[], ""),
        (_, "/loop") => reply(302, &[("location", "/loop")], ""),
        (_, "/auth") => reply(401, &[("www-authenticate", "Basic realm=x"), html[0]], "<h1>Members only</h1>"),
        (_, "/endless") => {
            reply(200, &html, Body::from_stream(stream::repeat(Ok::<_, Infallible>("<p>more</p>".repeat(10_000)))))
        }
        _ => reply(404, &html, "<title>Missing</title><h1>No such page</h1>"),
    }
}

impl Site {
    pub async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let site = Self { port: listener.local_addr().unwrap().port(), state: Arc::default() };
        let state = site.state.clone();
        tokio::spawn(
            axum::serve(listener, Router::new().fallback(move |request| answer(state.clone(), request))).into_future(),
        );
        site
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    pub fn route(&self, path: &str, handler: impl Fn(&Request) -> Response + Send + Sync + 'static) -> String {
        self.state.routes.lock().unwrap().insert(path.into(), Arc::new(handler));
        self.url(path)
    }

    pub fn file(&self, path: &str, headers: &[(&'static str, &'static str)], body: impl Into<Vec<u8>>) -> String {
        let (headers, body) = (headers.to_vec(), body.into());
        self.route(path, move |_| reply(200, &headers, body.clone()))
    }

    pub fn page(&self, path: &str, html: &str) -> String {
        self.file(path, &[("content-type", "text/html; charset=utf-8")], format!("<!doctype html>{html}"))
    }

    /// A page that sets a session cookie and a lasting one, and a page that shows the cookies it was sent.
    pub fn with_login(&self) -> (String, String) {
        let html = ("content-type", "text/html");
        let sign_in = self.file(
            "/sign-in",
            &[html, ("set-cookie", "session=1"), ("set-cookie", "lasting=1; Max-Age=9999")],
            "<button>Welcome</button>",
        );
        let whoami = self.route("/whoami", move |request| {
            reply(200, &[html], format!("<button>Cookies</button><p>{:?}", request.headers().get("cookie")))
        });
        (sign_in, whoami)
    }

    pub fn requests(&self, prefix: &str) -> Vec<String> {
        self.state.requests.lock().unwrap().iter().filter(|request| request.starts_with(prefix)).cloned().collect()
    }

    pub async fn asked_for(&self, prefix: &str) {
        super::eventually(prefix, async || !self.requests(prefix).is_empty()).await;
    }
}
