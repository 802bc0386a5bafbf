//! The OpenAPI document. The gate reads each route's scopes from it, so that the two cannot disagree.

use std::{collections::HashMap, sync::Arc};

use axum::{Json, extract::State, http::Method};
use ridgetree::TokenScope;
use serde_json::{Value, json};
use utoipa::openapi::OpenApi;

use crate::{app::App, problem};

/// What any route under `/v1` may answer.
const REFUSALS: [(&str, &str); 8] = [
    ("400", "A parameter is missing, unknown or out of range."),
    ("401", "The token is missing, unknown or revoked."),
    ("403", "The token lacks the scope, another site's page sent the request, or the gallery is read-only."),
    ("408", "The request did not arrive in time."),
    ("413", "The body is too large."),
    ("429", "The queue is full, and nothing was done. `Retry-After` says when to try again."),
    ("500", "The gallery's files failed or are damaged."),
    ("503", "The gallery or the audit log did not answer. The request can safely be sent again."),
];

const UNREADABLE: &str = "A file holds no usable print.";

pub struct Api {
    document: Value,
    /// By route, and then by method in upper case.
    operations: HashMap<String, HashMap<String, Operation>>,
}

#[derive(Clone)]
pub struct Operation {
    pub id: String,
    /// Any one of them is enough.
    pub scopes: Vec<TokenScope>,
    pub takes_files: bool,
}

impl Api {
    /// Adds what all routes share to what each says of itself.
    pub fn describe(routes: OpenApi) -> Self {
        let (mut document, mut operations) = (json!(routes), HashMap::<_, HashMap<_, _>>::new());
        document["components"]["securitySchemes"] = json!({"token": {"type": "http", "scheme": "bearer"}});
        for (route, methods) in document["paths"].as_object_mut().into_iter().flatten() {
            for (method, described) in methods.as_object_mut().into_iter().flatten() {
                let operation = Operation::of(described);
                if route.starts_with("/v1/") {
                    add_refusals(&mut described["responses"], operation.takes_files);
                }
                operations.entry(route.clone()).or_default().insert(method.to_uppercase(), operation);
            }
        }
        Self { document, operations }
    }

    pub fn operation(&self, method: &Method, route: &str) -> Option<&Operation> {
        self.operations.get(route)?.get(if method == Method::HEAD { "GET" } else { method.as_str() })
    }
}

impl Operation {
    /// One that names no scope is open to no token.
    fn of(described: &Value) -> Self {
        let requirements = described["security"].as_array().into_iter().flatten();
        Self {
            id: described["operationId"].as_str().unwrap_or_default().to_owned(),
            scopes: requirements.filter_map(|each| serde_json::from_value(each["token"][0].clone()).ok()).collect(),
            takes_files: described.get("requestBody").is_some(),
        }
    }
}

/// Gives every error its schema, the route's own too.
fn add_refusals(responses: &mut Value, takes_files: bool) {
    let Some(responses) = responses.as_object_mut() else { return };
    for (status, description) in REFUSALS.into_iter().chain(takes_files.then_some(("422", UNREADABLE))) {
        responses.entry(status).or_insert(json!({"description": description}));
    }
    for (_, response) in responses.iter_mut().filter(|(status, _)| !status.starts_with('2')) {
        response["content"] = json!({problem::MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}});
    }
}

pub async fn document(State(app): State<Arc<App>>) -> Json<Value> {
    Json(app.api.document.clone())
}
