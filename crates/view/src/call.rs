//! Typed calls across a boundary that only bytes cross: to a worker, or to another wasm module.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Failure;

/// One kind of request. Both ends take the type of its answer from here.
pub trait Call: Clone + Into<Self::Request> {
    /// The enum of all calls to the same service.
    type Request;
    type Output: Serialize + DeserializeOwned;
}

/// Declares a service: a struct for each of its calls, and the enum that carries any of them.
#[macro_export]
macro_rules! calls {
    ($(#[$doc:meta])* pub enum $request:ident;
     $($(#[$call_doc:meta])* $call:ident { $($field:ident: $type:ty),* } -> $output:ty;)*) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        pub enum $request {
            $($call($call),)*
        }
        $(
            $(#[$call_doc])*
            #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
            pub struct $call {
                $(pub $field: $type,)*
            }

            impl $crate::Call for $call {
                type Request = $request;
                type Output = $output;
            }

            impl From<$call> for $request {
                fn from(call: $call) -> Self {
                    Self::$call(call)
                }
            }
        )*
    };
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    /// The call's [`Output`](Call::Output), encoded.
    Done(Vec<u8>),
    /// Part of the work is done. The same call, sent again, goes on with it.
    Unfinished,
    Failed(Failure),
}

impl Reply {
    pub fn done<C: Call>(output: &C::Output) -> Self {
        Self::Done(encode(output))
    }

    pub fn to<C: Call>(call: C, serve: impl FnOnce(C) -> Result<C::Output, Failure>) -> Self {
        Self::in_slices(call, |call| serve(call).map(Some))
    }

    /// `serve` gives `None` while it has more to do.
    pub fn in_slices<C: Call>(call: C, serve: impl FnOnce(C) -> Result<Option<C::Output>, Failure>) -> Self {
        serve(call).map_or_else(Self::Failed, |done| done.map_or(Self::Unfinished, |done| Self::done::<C>(&done)))
    }

    /// `None` if the call is unfinished.
    pub fn output<C: Call>(&self) -> Result<Option<C::Output>, Failure> {
        match self {
            Self::Done(bytes) => decode(bytes).map(Some),
            Self::Unfinished => Ok(None),
            Self::Failed(failure) => Err(failure.clone()),
        }
    }
}

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(message).expect("messages are plain data")
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Failure> {
    postcard::from_bytes(bytes)
        .map_err(|_| Failure::new("yarnscope's files are of different releases. Copy the whole folder again."))
}
