-- The queue's own tables have no wall, so a request may not touch them. This lets it ask for work on its workspace.
-- A job that still waits will do. Its row stays locked, so that it cannot start before the caller's write commits.
CREATE FUNCTION defer_job(job text) RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
DECLARE
    workspace text := current_setting('forebear.workspace');
    turn text := job || ' ' || workspace;
BEGIN
    PERFORM FROM procrastinate_jobs WHERE lock = turn AND status = 'todo' LIMIT 1 FOR SHARE;
    IF NOT FOUND THEN
        INSERT INTO procrastinate_jobs (queue_name, task_name, lock, args)
        VALUES ('default', job, turn, jsonb_build_object('workspace', workspace));
    END IF;
END
$$;
