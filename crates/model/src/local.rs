//! What the window keeps on this computer.

wire! {
    /// Lower-case letters, digits and hyphens.
    pub struct StateName {
        pub name: String,
    }

    /// On disk, whole, when the command answers.
    pub struct WriteState {
        pub name: String,
        /// JSON. With none, the state is removed.
        pub json: Option<String>,
    }

    /// The file `name.sql`.
    pub struct SavedQuery {
        pub name: String,
        pub text: String,
    }

    pub struct SavedQueries {
        pub folder: String,
        /// By name.
        pub queries: Vec<SavedQuery>,
    }

    /// Refused if another query has the name.
    pub struct SaveQuery {
        pub query: SavedQuery,
        /// The name that it was saved under so far.
        pub replaces: Option<String>,
    }

    pub struct QueryName {
        pub name: String,
    }
}
