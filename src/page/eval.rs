//! The caller's own JavaScript, in the everyday browser alone.

use serde_json::{Value, json};

use super::{
    Driver, Home,
    console::{describe, describe_exception},
    world::Handle,
};
use crate::{
    error::{Code, Error, Result},
    text,
};

fn result_of(mut reply: Value) -> Result<Value> {
    match reply.get("exceptionDetails") {
        Some(details) => Err(Code::ScriptError.because(text::shorten(&describe_exception(details), 1000))),
        None => Ok(reply["result"].take()),
    }
}

impl Driver<'_> {
    async fn evaluate(&self, code: &str) -> Result<Value> {
        let limit = self.limits.timeout.as_millis() as u64;
        result_of(
            self.page
                .session
                .call_named(
                    "Runtime.evaluate",
                    json!({"expression": code, "replMode": true, "awaitPromise": true, "timeout": limit}),
                )
                .await?,
        )
    }

    async fn value_of(&self, code: &str) -> Result<Value> {
        let session = &self.page.session;
        let mut object = match self.evaluate(code).await {
            Err(error) if error.message.contains("Illegal return") => {
                self.evaluate(&format!("(async () => {{{code}\n}})()")).await?
            }
            result => result?,
        };
        if let Ok(handle) = Handle::of(session, &object) {
            if object["subtype"] == "node" || object["subtype"] == "error" || object["type"] == "function" {
                return Ok(json!(describe(&object)));
            }
            let request = json!({"objectId": handle.id, "functionDeclaration": "function(){return this}", "awaitPromise": true, "returnByValue": true});
            object = result_of(session.call_named("Runtime.callFunctionOn", request).await.map_err(|error| {
                match error.code {
                    Code::BrowserError => Code::ScriptError
                        .because("The code ran, but its value is not JSON (it may be circular). Return plain data."),
                    _ => error,
                }
            })?)?;
        }
        Ok(object.get("unserializableValue").unwrap_or(&object["value"]).clone())
    }

    pub(super) async fn eval(&self, code: &str) -> Result<Value> {
        if self.page.home != Home::Everyday {
            return Err(Error::invalid("code", "private mode runs no JavaScript of the caller's."));
        }
        self.progress.waiting_for("the code to finish");
        let value = self.value_of(code).await?;
        let spelt = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let kept = text::prefix(&spelt, self.limits.max_snapshot_chars);
        let mut result = self.plain_outcome(if kept.len() < spelt.len() {
            json!({"result": kept, "truncated": true})
        } else {
            json!({"result": value})
        });
        self.add_journal(&mut result);
        Ok(result)
    }
}
