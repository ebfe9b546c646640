fn main() { std::fs::write("ui/src/backend/model.ts", anabranch_model::typescript()).unwrap(); }
