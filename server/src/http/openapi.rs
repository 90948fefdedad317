//! The OpenAPI description of the scripting API, made from the server functions' own types.

use axum::{Json, extract::State};
use schemars::{Schema, SchemaGenerator, generate::SchemaSettings};
use serde_json::{Map, Value, json};
use stoa_app::Endpoint;
use stoa_model::{Attachment, Error, Transcription};

use super::{Site, speech::Speak};

pub async fn serve(State(site): State<Site>) -> Json<Value> {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.definitions_path = "/components/schemas".into();
    });
    let mut schemas = settings.into_generator();
    let mut paths = file_routes(&mut schemas);
    for endpoint in Endpoint::all() {
        let request = json_of((endpoint.request)(&mut schemas));
        let reply = json_of((endpoint.reply)(&mut schemas));
        let post = operation(endpoint.name, endpoint.about, request, reply);
        paths.insert(format!("/api/{}", endpoint.name), json!({"post": post}));
    }
    paths.sort_keys();
    let failure = json_of(schemas.subschema_for::<Error>());
    let mut description = json!({
        "openapi": "3.1.0",
        "info": {"title": "Stoa's scripting API", "version": env!("CARGO_PKG_VERSION")},
        "servers": [{"url": if site.base.is_empty() { "/" } else { &site.base }}],
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {
                "token": {"type": "http", "scheme": "bearer", "description": "STOA_TOKEN"},
            },
            "responses": {"Failure": {"description": "A failure.", "content": failure}},
            "schemas": schemas.take_definitions(true),
        },
    });
    unlink(&mut description);
    Json(description)
}

/// The texts come from Rust's comments, whose links to items lead nowhere here.
fn unlink(value: &mut Value) {
    match value {
        Value::String(text) => {
            *text = text
                .replace("[`", "`")
                .replace("`]", "`")
                .replace("`Self::", "`")
        }
        Value::Array(items) => items.iter_mut().for_each(unlink),
        Value::Object(fields) => fields.values_mut().for_each(unlink),
        _ => {}
    }
}

fn json_of(schema: Schema) -> Value {
    json!({"application/json": {"schema": schema}})
}

fn operation(name: &str, about: &str, request: Value, reply: Value) -> Value {
    json!({
        "operationId": name,
        "description": about,
        "requestBody": {"required": true, "content": request},
        "responses": {
            "200": {"description": "Success.", "content": reply},
            "default": {"$ref": "#/components/responses/Failure"},
        },
    })
}

/// The routes that take or give a file on the way to a message.
fn file_routes(schemas: &mut SchemaGenerator) -> Map<String, Value> {
    let parameter = |name: &str, place: &str| {
        let is_required = place == "path";
        json!({"name": name, "in": place, "required": is_required, "schema": {"type": "string"}})
    };
    let file = || json!({"application/octet-stream": {}});
    let attachment = json_of(schemas.subschema_for::<Attachment>());
    let transcription = json_of(schemas.subschema_for::<Transcription>());
    let text = json_of(schemas.subschema_for::<Speak>());
    let mut upload = operation("upload", "Stores a file, to attach.", file(), attachment);
    upload["parameters"] = json!([parameter("name", "query")]);
    let transcribe = operation("transcribe", "Speech to text.", file(), transcription);
    let speak = operation("speak", "Text to speech.", text, json!({"audio/*": {}}));
    let routes = [
        ("uploads", upload),
        ("transcribe", transcribe),
        ("speak", speak),
    ];
    let entry = |(route, post)| {
        let item = json!({"parameters": [parameter("profile", "path")], "post": post});
        (format!("/p/{{profile}}/{route}"), item)
    };
    routes.into_iter().map(entry).collect()
}
