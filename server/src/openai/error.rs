//! Errors as OpenAI's clients expect them.

use axum::{
    Json,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use stoa_model::{Error, ErrorCode};

use super::protocol::output::{ApiErrorCode, ErrorBody, ErrorDetail, ErrorKind};
use crate::http::status_of;

pub struct ApiError {
    pub status: StatusCode,
    code: ApiErrorCode,
    message: String,
}

impl ApiError {
    /// One of Stoa's errors, under a code of this API.
    pub fn new(code: ApiErrorCode, error: Error) -> Self {
        Self {
            status: status_of(&error),
            code,
            message: error.message,
        }
    }

    /// A turn that began and then failed.
    pub fn agent_failed(message: String) -> Self {
        Self {
            status: StatusCode::BAD_GATEWAY,
            code: ApiErrorCode::AgentFailed,
            message,
        }
    }

    pub fn into_body(self) -> ErrorBody {
        let kind = if self.status.is_server_error() {
            ErrorKind::ServerError
        } else {
            ErrorKind::InvalidRequestError
        };
        let error = ErrorDetail {
            code: self.code,
            message: self.message,
            param: None,
            kind,
        };
        ErrorBody { error }
    }
}

impl From<Error> for ApiError {
    fn from(error: Error) -> Self {
        let code = match error.code {
            ErrorCode::Unauthorized => ApiErrorCode::InvalidApiKey,
            ErrorCode::NotFound => ApiErrorCode::NotFound,
            ErrorCode::TooLarge => ApiErrorCode::BodyTooLarge,
            ErrorCode::RateLimited => ApiErrorCode::RateLimitExceeded,
            ErrorCode::Unavailable => ApiErrorCode::Unavailable,
            _ => ApiErrorCode::InvalidRequest,
        };
        Self::new(code, error)
    }
}

impl IntoResponse for ApiError {
    /// Allows a retry only if nothing ran. The official clients repeat a failed request by
    /// themselves, which would run the turn's tools again.
    fn into_response(self) -> Response {
        let status = self.status;
        let body = Json(self.into_body());
        if status == StatusCode::TOO_MANY_REQUESTS {
            let retry = [("x-should-retry", "true"), ("retry-after", "5")];
            return (status, retry, body).into_response();
        }
        (status, [("x-should-retry", "false")], body).into_response()
    }
}
