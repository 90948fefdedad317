//! `#[endpoint("name")]` declares a server function, at `POST /api/name` with JSON both ways.
//!
//! It is Leptos' `#[server]`, which gets any further arguments, and an entry in the OpenAPI
//! description. So no function can be missing from that. It works only inside `stoa-app`.

use proc_macro::TokenStream;
use quote::quote;
use syn::{
    Attribute, Expr, ExprLit, FnArg, ItemFn, Lit, LitStr, MetaNameValue, ReturnType, Token,
    parse::{Parse, ParseStream},
    parse_macro_input,
    punctuated::Punctuated,
};

struct Arguments {
    name: LitStr,
    for_leptos: Punctuated<MetaNameValue, Token![,]>,
}

impl Parse for Arguments {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let name = input.parse()?;
        input.parse::<Option<Token![,]>>()?;
        let for_leptos = Punctuated::parse_terminated(input)?;
        Ok(Self { name, for_leptos })
    }
}

#[proc_macro_attribute]
pub fn endpoint(arguments: TokenStream, function: TokenStream) -> TokenStream {
    let Arguments { name, for_leptos } = parse_macro_input!(arguments);
    let function: ItemFn = parse_macro_input!(function);
    let ReturnType::Type(_, answer) = &function.sig.output else {
        return quote!(compile_error!("a server function returns a Result");).into();
    };
    let about = documentation(&function.attrs);
    if about.is_empty() {
        return quote!(compile_error!("a server function needs a comment, for the OpenAPI description");).into();
    }
    let fields = function.sig.inputs.iter().filter_map(|input| {
        let FnArg::Typed(input) = input else {
            return None;
        };
        let (field, kind) = (&input.pat, &input.ty);
        // The only such attribute in use is `#[server(default)]`.
        let has_default = input
            .attrs
            .iter()
            .any(|each| each.path().is_ident("server"));
        let default = has_default.then(|| quote!(#[serde(default)]));
        Some(quote!(#default #field: #kind))
    });
    let expanded = quote! {
        #[::leptos::server(
            endpoint = #name,
            input = ::leptos::server_fn::codec::Json,
            client = crate::api::PageClient,
            #for_leptos
        )]
        #function

        #[cfg(feature = "ssr")]
        const _: () = {
            #[derive(::schemars::JsonSchema)]
            #[allow(dead_code)]
            struct EndpointRequest { #(#fields),* }

            ::inventory::submit! {
                crate::api::Endpoint::new::<EndpointRequest, #answer>(#name, #about)
            }
        };
    };
    expanded.into()
}

/// The text of the `///` comments.
fn documentation(attributes: &[Attribute]) -> String {
    let line = |attribute: &Attribute| match &attribute.meta.require_name_value().ok()?.value {
        Expr::Lit(ExprLit {
            lit: Lit::Str(text),
            ..
        }) if attribute.path().is_ident("doc") => Some(text.value().trim().to_owned()),
        _ => None,
    };
    let lines: Vec<_> = attributes.iter().filter_map(line).collect();
    lines.join("\n")
}
