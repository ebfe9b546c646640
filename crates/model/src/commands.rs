//! Every command, listed once. The dispatch in `app` and the TypeScript types derive from this.

/// Hands the list, as `name(Request) -> Reply;` lines, to the macro `$expand`.
#[macro_export]
macro_rules! commands {
    ($expand:ident) => {
        $expand! {
            list_catalogs(()) -> Vec<CatalogInfo>;
            open_warehouse(OpenWarehouse) -> CatalogInfo;
            test_connection(ConnectionForm) -> ConnectionReport;
            save_connection(ConnectionForm) -> CatalogInfo;
            unlock_catalog(UnlockCatalog) -> ();
            close_catalog(CatalogId) -> ();
            list_databases(CatalogId) -> Vec<String>;
            list_tables(DatabaseId) -> Vec<TableEntry>;
            describe_table(TableVersion) -> TableInfo;
            manage(Manage) -> Outcome;
            alter_table(AlterTable) -> Outcome;
            read_schemas(BranchId) -> Vec<SchemaVersion>;
            read_files(TableVersion) -> Vec<PartitionFiles>;
            compact(CompactFiles) -> Outcome;

            open_rows(TableVersion) -> RowSet;
            read_rows(ReadRows) -> Page;
            close_rows(RowSetId) -> ();
            diff_versions(DiffVersions) -> Diff;
            view_rows(ViewRows) -> RowSet;
            profile_column(ProfileColumn) -> Profile;

            edit_rules(TableVersion) -> EditRules;
            check_values(CheckValues) -> Vec<CheckedValue>;
            find_stale_edits(EditRows) -> Vec<StaleEdit>;
            edit_rows(EditRows) -> Outcome;

            split_sql(SplitSql) -> Vec<SqlStatement>;
            run_sql(RunSql) -> SqlResult;

            inspect_files(InspectFiles) -> FileInspection;
            import(Import) -> Outcome;
            export_rows(ExportRows) -> Exported;

            commit_review(CommitReview) -> Outcome;
            discard_review(ReviewId) -> ();

            read_history(ReadHistory) -> History;
            fingerprint_table(TableId) -> String;
            read_row_history(ReadRowHistory) -> RowSet;
            trace_value(TraceValue) -> Trace;
            create_branch(CreateRef) -> ();
            drop_branch(BranchId) -> ();
            create_tag(CreateRef) -> ();
            delete_tag(TagId) -> ();
            promote(Promote) -> Outcome;
            restore(Restore) -> Outcome;
            revert(Revert) -> Outcome;

            list_activity(ListActivity) -> Vec<Activity>;
            undo(UndoActivity) -> Outcome;

            read_state(StateName) -> Option<String>;
            write_state(WriteState) -> ();
            list_queries(()) -> SavedQueries;
            save_query(SaveQuery) -> ();
            delete_query(QueryName) -> ();
        }
    };
}
