FROM node:22-slim
WORKDIR /app
COPY package.json server.js ./
USER node
EXPOSE 8080
CMD ["npm", "start"]
