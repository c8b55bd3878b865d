language: typescript
app: node --import tsx infra/charts/main.ts
