/** One way in which a tool destroys something that lies outside the disk and git. */
export interface ResourceRow {
  /** The tool's names, with spaces between. */
  tool: string;
  /** The subcommand. `a|b` is either word, `*` any letters, and `**` any number of words. */
  command: string;
  /** It destroys only with one of these options. */
  with?: string;
  /** It destroys nothing with one of these. `--help` and `--dry-run` always count. */
  unless?: string;
  destroys: string;
  /** Arguments that must be stopped, and a near twin that must pass. Both run as tests. */
  examples: [stops: string, passes: string];
}

const KUBE_OPTIONS =
  'n|namespace= context= kubeconfig= f|filename= l|selector= o|output= c|container= k=';
/** `-f` is left out: it is a file before the subcommand, and --force after it. */
const CONTAINER_OPTIONS =
  'H|host= context= p|project-name= env-file= profile= project-directory= filter= v|volumes';

/**
 * Options that take a value or have two names. An option that is not listed may or may not take the
 * next word.
 */
export const RESOURCE_OPTIONS: Record<string, string> = {
  'docker podman nerdctl docker-compose podman-compose': CONTAINER_OPTIONS,
  'kubectl oc helm': KUBE_OPTIONS,
  'terraform tofu terragrunt': 'out= var= var-file= target=',
  aws: 'profile= region= endpoint-url= output= query=',
  'gh glab': 'R|repo= X|method=',
  'rclone restic borg gsutil': 'n|dry-run',
  pg_restore: 'c|clean d|dbname= l|list',
  crontab: 'u= r',
};

/** Subcommands that send the files named among their operands to another machine. */
export const UPLOADS: Record<string, string> = {
  gh: 'gist|release create|upload',
  aws: 's3 cp|mv|sync',
  gsutil: 'cp|mv|rsync',
  gcloud: 'storage cp|mv|rsync',
  rclone: 'copy|copyto|move|sync',
};

/** Tools whose long options start with one dash. */
export const SINGLE_DASH = new Set(['terraform', 'tofu', 'terragrunt']);

const CONTAINERS = 'docker podman nerdctl';
const TERRAFORM = 'terraform tofu terragrunt';

// prettier-ignore
export const RESOURCE_ROWS: ResourceRow[] = [
  { tool: 'dropdb', command: '*', destroys: 'a database', examples: ['app', '--help'] },
  { tool: 'mysqladmin', command: 'drop', destroys: 'a database', examples: ['-u root drop app', 'status'] },
  { tool: 'pg_restore', command: '', with: 'clean', unless: 'list', destroys: 'the tables it restores over', examples: ['-c -d app a.dump', '-d app a.dump'] },
  { tool: 'mongorestore', command: '', with: 'drop', destroys: 'the collections it restores over', examples: ['--drop dump', 'dump'] },
  { tool: 'prisma', command: 'migrate reset', destroys: 'the database', examples: ['migrate reset --force', 'migrate deploy'] },
  { tool: 'prisma', command: 'db push', with: 'force-reset accept-data-loss', destroys: 'data in the database', examples: ['db push --force-reset', 'db push'] },
  { tool: 'drizzle-kit', command: 'push*', with: 'force', destroys: 'data in the database', examples: ['push --force', 'push'] },
  { tool: 'drizzle-kit', command: 'drop', destroys: 'a migration', examples: ['drop', 'generate'] },
  { tool: 'rails rake', command: '** db:drop*|db:reset|db:purge*|db:migrate:reset|db:schema:load|db:truncate_all|db:seed:replant', destroys: 'the database', examples: ['db:drop db:create', 'db:migrate'] },
  { tool: 'manage.py django-admin', command: 'flush|reset_db|reset_schema', destroys: 'the database', examples: ['flush --noinput', 'sqlflush'] },
  { tool: 'manage.py django-admin', command: 'migrate * zero', unless: 'fake plan', destroys: "an app's tables", examples: ['migrate shop zero', 'migrate shop'] },
  { tool: 'artisan', command: 'migrate:fresh|migrate:reset|migrate:refresh|db:wipe', unless: 'pretend', destroys: 'the database', examples: ['migrate:fresh --seed', 'migrate'] },
  { tool: 'supabase', command: 'db reset', destroys: 'the database', examples: ['db reset --linked', 'db diff'] },
  { tool: 'supabase', command: 'stop', with: 'no-backup', destroys: 'the local database', examples: ['stop --no-backup', 'stop'] },
  { tool: 'supabase', command: 'projects|branches delete', destroys: 'a hosted database', examples: ['projects delete abc', 'projects list'] },
  { tool: 'alembic', command: 'downgrade base', unless: 'sql', destroys: 'every migrated table', examples: ['downgrade base', 'upgrade head'] },
  { tool: 'sequelize sequelize-cli typeorm flyway', command: 'db:drop|db:migrate:undo:all|schema:drop|clean', destroys: 'the database', examples: ['db:drop', 'db:migrate'] },
  { tool: 'mix', command: 'ecto.drop|ecto.reset', destroys: 'the database', examples: ['ecto.reset', 'ecto.migrate'] },

  { tool: CONTAINERS, command: 'volume rm|remove|prune', destroys: 'container volumes', examples: ['volume rm pgdata', 'volume ls'] },
  { tool: CONTAINERS, command: 'system prune', with: 'volumes', destroys: 'container volumes', examples: ['system prune -f --volumes', 'system prune -f'] },
  { tool: CONTAINERS, command: 'compose down|rm', with: 'volumes', destroys: 'container volumes', examples: ['compose down -v', 'compose down'] },
  { tool: 'docker-compose podman-compose', command: 'down|rm', with: 'volumes', destroys: 'container volumes', examples: ['down --volumes', 'down'] },
  { tool: 'podman', command: 'system reset', destroys: 'all containers and volumes', examples: ['system reset -f', 'system df'] },
  { tool: 'kubectl oc', command: 'delete', destroys: 'cluster objects', examples: ['-n prod delete pvc data', 'delete pvc data --dry-run=client'] },
  { tool: 'helm', command: 'uninstall|delete|del|un', destroys: 'a release', examples: ['uninstall web', 'upgrade web ./chart'] },
  { tool: 'eksctl kops', command: 'delete', destroys: 'a cluster', examples: ['delete cluster prod', 'get cluster'] },

  { tool: TERRAFORM, command: '** destroy', destroys: 'infrastructure', examples: ['-chdir=infra destroy', 'plan -destroy'] },
  { tool: TERRAFORM, command: '** apply', with: 'destroy', destroys: 'infrastructure', examples: ['apply -destroy', 'apply'] },
  { tool: TERRAFORM, command: 'state|workspace rm|delete', destroys: 'recorded state', examples: ['state rm aws_db_instance.main', 'state list'] },
  { tool: 'pulumi', command: 'destroy|down|dn', unless: 'preview-only', destroys: 'infrastructure', examples: ['destroy -y', 'destroy --preview-only'] },
  { tool: 'pulumi', command: 'stack rm', destroys: 'a stack', examples: ['stack rm prod', 'stack ls'] },
  { tool: 'cdk aws-cdk cdktf sam serverless sls sst', command: 'destroy|delete|remove', destroys: 'infrastructure', examples: ['destroy --all', 'diff'] },
  { tool: 'aws', command: 's3 rm|rb', destroys: 'stored objects', examples: ['s3 rm s3://b/k --recursive', 's3 rm s3://b/k --dryrun'] },
  { tool: 'aws', command: 's3 sync', with: 'delete', destroys: 'objects that the source lacks', examples: ['s3 sync . s3://b --delete', 's3 sync . s3://b'] },
  { tool: 'aws', command: '* delete*|terminate-*|purge-*|batch-delete-*|deregister-*|schedule-key-deletion', destroys: 'a cloud resource', examples: ['rds delete-db-instance', 'rds describe-db-instances'] },
  { tool: 'gcloud az doctl heroku fly flyctl wrangler railway', command: '** delete|delete-batch|destroy|purge|*:destroy|*:delete|pg:reset', destroys: 'a cloud resource', examples: ['sql instances delete prod', 'sql instances list'] },
  { tool: 'gcloud', command: '** storage rm', destroys: 'stored objects', examples: ['storage rm -r gs://b/k', 'storage ls gs://b'] },
  { tool: 'gcloud', command: '** storage rsync', with: 'delete-unmatched-destination-objects', destroys: 'objects that the source lacks', examples: ['storage rsync . gs://b --delete-unmatched-destination-objects', 'storage rsync . gs://b'] },
  { tool: 'gsutil bq', command: 'rm|rb', destroys: 'stored data', examples: ['-m rm -r gs://b', 'ls gs://b'] },
  { tool: 'gsutil', command: 'rsync', with: 'd', destroys: 'objects that the source lacks', examples: ['rsync -d -r . gs://b', 'rsync -n -d -r . gs://b'] },
  { tool: 'rclone', command: 'delete|deletefile|purge|sync|cleanup', destroys: 'stored files', examples: ['purge remote:backups', 'sync a remote:b --dry-run'] },
  { tool: 'restic borg', command: 'forget|prune|delete|repo-delete', destroys: 'backups', examples: ['forget --keep-last 1', 'forget --keep-last 1 -n'] },
  { tool: 'vercel firebase netlify', command: 'remove|rm|*:delete|database:remove', destroys: 'a deployment or its data', examples: ['remove site', 'deploy'] },

  { tool: 'gh glab', command: 'repo|release|gist|issue delete', destroys: 'something on the code host', examples: ['repo delete me/app --yes', 'repo view me/app'] },
  { tool: 'gh glab', command: 'api', with: 'method=DELETE', destroys: 'something on the code host', examples: ['api -X DELETE repos/me/app', 'api repos/me/app'] },
  { tool: 'npm pnpm yarn', command: 'unpublish', destroys: 'a published package', examples: ['unpublish app@1.0.0', 'unpublish app@1.0.0 --dry-run'] },
  { tool: 'gem cargo', command: 'yank', unless: 'undo', destroys: 'a published version', examples: ['yank --version 1.0.0', 'yank --version 1.0.0 --undo'] },
  { tool: 'crontab', command: '', with: 'r', destroys: 'every scheduled job', examples: ['-r', '-l'] },
];
