//! Internal to yarnscope: `#[derive(Pack)]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Data, DeriveInput, Fields, parse_macro_input, parse_quote};

/// Packs the fields in order, after the number of an enum's variant.
#[proc_macro_derive(Pack)]
pub fn derive_pack(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let DeriveInput { ident, mut generics, data, .. } = parse_macro_input!(input);
    let (packing, unpacking) = match &data {
        Data::Struct(data) => {
            let (pattern, pack, unpack) = code_for(&data.fields);
            (quote!(let Self #pattern = self; #pack), quote!(Self #unpack))
        }
        Data::Enum(data) => {
            let arms = data.variants.iter().zip(0_u64..).map(|(variant, number)| {
                let (name, (pattern, pack, unpack)) = (&variant.ident, code_for(&variant.fields));
                (quote!(Self::#name #pattern => { to.number(#number); #pack }), quote!(#number => Self::#name #unpack,))
            });
            let (pack, unpack): (TokenStream, TokenStream) = arms.unzip();
            (quote!(match self { #pack }), quote!(match from.number() { #unpack _ => unreachable!() }))
        }
        Data::Union(_) => return quote!(compile_error!("a union cannot be packed");).into(),
    };
    generics.type_params_mut().for_each(|parameter| parameter.bounds.push(parse_quote!(::yarnscope_pack::Pack)));
    let (parameters, arguments, bounds) = generics.split_for_impl();
    // `inline` also leaves the code to be generated only by a crate that packs anything.
    let implementation = quote! {
        impl #parameters ::yarnscope_pack::Pack for #ident #arguments #bounds {
            #[inline]
            fn pack(&self, to: &mut ::yarnscope_pack::Packer) { #packing }

            #[inline]
            fn unpack(from: &mut ::yarnscope_pack::Unpacker) -> Self { #unpacking }
        }
    };
    implementation.into()
}

/// A pattern that binds the fields, the statements that pack them, and the fields unpacked.
fn code_for(fields: &Fields) -> (TokenStream, TokenStream, TokenStream) {
    let members: Vec<_> = fields.members().collect();
    let names: Vec<_> = (0..members.len()).map(|index| format_ident!("field_{index}")).collect();
    (
        quote!({ #(#members: #names),* }),
        quote!(#(::yarnscope_pack::Pack::pack(#names, to);)*),
        quote!({ #(#members: ::yarnscope_pack::Pack::unpack(from)),* }),
    )
}
