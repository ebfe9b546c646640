//! The command table and every type that it reaches, as one TypeScript module.

use std::collections::BTreeMap;

use ts_rs::{Config, TS, TypeVisitor};

use crate::*;

pub fn typescript() -> String {
    // Ids and counts stay far below 2^53. Cell values are text.
    let config = Config::new().with_large_int("number");
    let mut types = Declarations { config: &config, by_name: BTreeMap::new() };
    let mut table = String::new();
    macro_rules! declare {
        ($($name:ident($request:ty) -> $reply:ty;)*) => {$(
            types.visit::<$request>();
            types.visit::<$reply>();
            table += &format!(
                "  {}: {{ request: {}; reply: {} }};\n",
                stringify!($name),
                <$request>::name(&config),
                <$reply>::name(&config),
            );
        )*};
    }
    commands!(declare);
    types.visit::<Error>();
    types.visit::<Progress>();
    let declarations: String = types.by_name.into_values().collect();
    format!(
        "// Written by `cargo xtask bindings` from crates/model. Do not edit.\n\n\
         export type Commands = {{\n{table}}};\n{declarations}"
    )
}

struct Declarations<'a> {
    config: &'a Config,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations<'_> {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        T::visit_generics(self);
        let is_ours = T::output_path().is_some();
        if is_ours && !self.by_name.contains_key(&T::name(self.config)) {
            let docs = T::docs().unwrap_or_default();
            let text = format!("\n{docs}export {}\n", T::decl(self.config));
            self.by_name.insert(T::name(self.config), text);
            T::visit_dependencies(self);
        }
    }
}
