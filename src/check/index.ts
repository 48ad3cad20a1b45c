export { checkDeployment } from './deployment.ts';
export { checkReportSchema } from './report.ts';
