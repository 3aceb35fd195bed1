//! Why a place on the page does not support a claim.

#[derive(Debug, thiserror::Error)]
pub(super) enum Objection {
    #[error("\"{key}\" is not shown with \"{name}\"")]
    NotShownWith { key: String, name: String },
    #[error("the page gives \"{value}\" for \"{label}\"")]
    OtherValue { label: String, value: String },
    #[error("\"{word}\" goes with another row than \"{key}\"")]
    OtherRow { word: String, key: String },
    #[error("the page says \"{0}\"")]
    Contradicted(String),
    #[error("the page does not say \"{word}\" of \"{key}\"")]
    NotSaid { word: String, key: String },
    #[error("\"{0}\" is only in a field")]
    OnlyInAField(String),
    #[error("\"{0}\" is only offered")]
    OnlyOffered(String),
    #[error("the row of \"{0}\" does not say that")]
    NotInItsRow(String),
    #[error("the page does not plainly say \"{0}\"")]
    Qualified(String),
}
